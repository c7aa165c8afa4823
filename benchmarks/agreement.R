# Refits the exported generalisation trials in R, and writes their predictions. Called by agreement.py.
suppressMessages({library(randomForest); library(e1071)})
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
seeds <- seq_len(as.integer(arguments[2])) - 1
read <- function(file) read.csv(file, colClasses = "character", na.strings = "")
kinds <- read("kinds.csv")
trials <- read("trials.csv")
trials <- merge(trials, kinds[c("dataset", "metric")], sort = FALSE)
trials <- trials[!duplicated(trials$key) & (trials$learner == "svm" | trials$preprocessing == "raw"), ]
sorted <- function(values) sort(unique(values), method = "radix")

as_factor <- function(values, train) {
  values <- factor(values, sorted(values[train]))
  replace(values, is.na(values), names(which.max(table(values[train]))))
}

as_number <- function(values, train, preprocessing) {
  values <- as.numeric(values)
  values[is.na(values)] <- median(values[train], na.rm = TRUE)
  if (preprocessing == "raw") return(values)
  if (diff(range(values[train])) == 0) return(0 * values)
  centre <- mean(values[train])
  spread <- sqrt(mean((values[train] - centre)^2))
  if (preprocessing == "standardised") return((values - centre) / spread)
  values <- pmin(pmax(values, centre - 3 * spread), centre + 3 * spread)
  (values - min(values[train])) / diff(range(values[train]))
}

one_hot <- function(values) {
  if (!is.factor(values)) values
  else if (nlevels(values) <= 2) as.integer(values) - 1
  else diag(nlevels(values))[as.integer(values), ]
}

refit <- function(trial) {
  data <- read(trial$data_file)
  split <- read(trial$split_file)
  cells <- data[as.integer(split$row), 3:(ncol(data) - 1)]
  categorical <- strsplit(kinds$categorical[kinds$dataset == trial$dataset], " ")[[1]]
  train <- split$part == "train"
  for (j in seq_along(cells)) {
    cells[[j]] <- if (j %in% categorical) as_factor(cells[[j]], train)
                  else as_number(cells[[j]], train, trial$preprocessing)
  }
  y <- split$label[train]
  y <- if (trial$metric == "rmse") as.numeric(y) else factor(y, sorted(y))
  setting <- function(name) as.numeric(sub(paste0('.*"', name, '": ([^,}]+).*'), "\\1", trial$params))
  answer <- function(model, seed, labels) {
    data.frame(key = trial$key, dataset = trial$dataset, model, seed, labels = paste(labels, collapse = "|"))
  }
  if (trial$learner == "svm") {
    x <- do.call(cbind, lapply(cells, one_hot))
    model <- svm(x[train, ], y, cost = setting("cost"), gamma = setting("gamma"), scale = FALSE)
    return(answer("svm", 0, predict(model, x[!train, ])))
  }
  do.call(rbind, lapply(seeds, function(seed) {
    set.seed(1000 * seed + as.integer(trial$repeat.))
    model <- randomForest(cells[train, , drop = FALSE], y, xtest = cells[!train, , drop = FALSE],
                          ntree = setting("ntree"), mtry = setting("mtry"), nodesize = setting("nodesize"))
    answer("R", seed, model$test$predicted)
  }))
}

answers <- lapply(seq_len(nrow(trials)), function(i) refit(trials[i, ]))
write.csv(do.call(rbind, answers), "r.csv", row.names = FALSE)
