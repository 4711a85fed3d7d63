# The peers of panels.py on one fold. For each it prints three lines: the test rows' scores, the
# panel's columns, and the processor seconds.
suppressMessages({ library(glmnet); library(ranger) })
arguments <- as.integer(commandArgs(TRUE))
size <- arguments[1]
set.seed(arguments[2])

numbers <- function(name) readBin(name, "double", file.size(name) / 8)
y <- numbers("y")
train <- matrix(numbers("train"), length(y))
test <- matrix(numbers("test"), ncol = ncol(train))
colnames(train) <- colnames(test) <- paste0("f", seq_len(ncol(train)))
best <- function(merit) order(merit, decreasing = TRUE)[seq_len(size)]

lasso <- function() {
  fit <- glmnet(train, y, family = "binomial")
  step <- max(which(fit$df <= size))
  list(predict(fit, test)[, step], which(fit$beta[, step] != 0))
}

t_ridge <- function() {
  # The pooled t statistic rises with the correlation.
  panel <- best(abs(suppressWarnings(cor(train, y))))
  fit <- cv.glmnet(train[, panel], y, family = "binomial", alpha = 0, nfolds = 5)
  list(predict(fit, test[, panel], s = "lambda.min"), panel)
}

forest <- function() {
  grow <- function(x, ...) ranger(x = x, y = factor(y), num.threads = 1, verbose = FALSE, ...)
  panel <- best(grow(train, importance = "impurity")$variable.importance)
  fit <- grow(train[, panel], probability = TRUE)
  list(predict(fit, test[, panel], num.threads = 1)$predictions[, "1"], panel)
}

for (peer in list(lasso, t_ridge, forest)) {
  spent <- system.time(found <- peer())
  for (line in c(found, sum(spent[1:2]))) cat(sprintf("%.17g", as.numeric(line)), "\n")
}
