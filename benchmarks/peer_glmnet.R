# Times cv.glmnet for learners.py. The table's columns are the fold, the class and the attributes.
suppressMessages(library(glmnet))
arguments <- commandArgs(TRUE)
table <- as.matrix(read.table(arguments[1]))
numbers <- function(text) as.numeric(strsplit(text, ",")[[1]])
family <- if (max(table[, 2]) > 1) "multinomial" else "binomial"
search <- function() for (mix in numbers(arguments[3])) {
  cv.glmnet(table[, -(1:2)], table[, 2], family = family, alpha = mix, foldid = table[, 1],
            lambda = numbers(arguments[2]), standardize = FALSE)
}
cat(min(replicate(2, system.time(search())[["user.self"]])))
