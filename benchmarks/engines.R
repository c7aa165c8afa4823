# One fold's grid in one R package. Prints the seconds. Called by engines.py.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
suppressMessages(library(package, character.only = TRUE))
settings <- lapply(strsplit(arguments[-(1:2)], ","), as.numeric)
training <- as.matrix(read.table(file.path(arguments[2], "train.txt")))
y <- factor(training[, 1])
x <- training[, -1, drop = FALSE]
scored <- matrix(scan(file.path(arguments[2], "scored.txt"), quiet = TRUE), ncol = ncol(x), byrow = TRUE)
colnames(scored) <- colnames(x)
out_of_bag <- nrow(scored) == 0

fit_and_predict <- switch(package,
  randomForest = function(ntree, nodesize, mtry) {
    randomForest(x, y, xtest = if (!out_of_bag) scored, ntree = ntree, nodesize = nodesize,
                 mtry = mtry, keep.forest = FALSE)
  },
  ranger = function(ntree, nodesize, mtry) {
    model <- ranger(x = x, y = y, num.trees = ntree, min.node.size = nodesize, mtry = mtry,
                    num.threads = 1, oob.error = out_of_bag, write.forest = !out_of_bag)
    if (!out_of_bag) predict(model, scored, num.threads = 1)
  },
  e1071 = function(cost, gamma) {
    predict(svm(x, y, cost = cost, gamma = gamma, scale = FALSE, fitted = FALSE), scored)
  }
)
grid <- expand.grid(settings)
cat(system.time(
  for (i in seq_len(nrow(grid))) do.call(fit_and_predict, unname(as.list(grid[i, ])))
)[["elapsed"]])
