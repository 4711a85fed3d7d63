# The peer of panels.py on all folds of one set. For each fold and size it prints two lines: the
# test rows' scores and the panel's columns, of the last model on the path that is small enough.
suppressMessages(library(glmnet))
arguments <- commandArgs(TRUE)
family <- arguments[1]
sizes <- as.integer(arguments[-1])

numbers <- function(name) readBin(name, "double", file.size(name) / 8)
y <- numbers("y")
X <- matrix(numbers("X"), length(y))
is_held_out <- matrix(numbers("held_out"), length(y)) == 1
# glmnet refuses a time of zero, and only the order of the times matters.
times <- cbind(time = y + 1, status = numbers("event"))
gaps <- which(is.na(X), arr.ind = TRUE)

for (fold in seq_len(ncol(is_held_out))) {
  test <- is_held_out[, fold]
  filled <- X
  filled[gaps] <- colMeans(X[!test, ], na.rm = TRUE)[gaps[, 2]]
  fit <- suppressWarnings(glmnet(
    filled[!test, ], if (family == "cox") times[!test, ] else y[!test],
    family = family, type.multinomial = "grouped", dfmax = max(sizes) + 10, pmax = ncol(X)
  ))
  beta <- if (family == "multinomial") fit$beta[[1]] else fit$beta
  steps <- sapply(sizes, function(size) max(which(fit$df <= size)))
  type <- if (family == "multinomial") "response" else "link"
  scores <- matrix(predict(fit, filled[test, ], type = type), ncol = length(fit$df))
  for (step in steps) {
    cat(sprintf("%.17g", scores[, step]), "\n")
    cat(which(beta[, step] != 0) - 1, "\n")
  }
}
