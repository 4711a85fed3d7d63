# Writes the cases that the Gaussian, Cox and multinomial lasso are tested on, and glmnet's
# answers. Run in this folder:
#     Rscript make.R        (made with R 4.2, glmnet 4.1-6 and survival 3.5)
suppressMessages({ library(glmnet); library(survival) })
set.seed(1)

case <- function(family, name, rows, columns, copies = 1, forced = 0) {
  x <- matrix(round(rnorm(rows * columns), 2), rows)
  x[, 2] <- round(x[, 2] + x[, 1], 2)
  x[, seq(3, columns, 4)] <- x[, seq(3, columns, 4)] > 0.4
  x[, seq(4, columns, 4)] <- 10 + 5 * round(x[, seq(4, columns, 4)])
  signal <- x[, 1] - 1.5 * x[, 3] + (x[, 4] - 10) / 8
  time <- ceiling(6 * rexp(rows, exp(signal))^0.5)  # many ties
  y <- switch(family,
    gaussian = round(50 + 3 * (signal + rnorm(rows)), 2),
    cox = rbinom(rows, 1, 0.75),
    multinomial = max.col(cbind(signal, x[, 5], 0) + matrix(rlogis(3 * rows), rows)) - 1)
  weight <- sample(copies, rows, replace = TRUE)
  fold <- sample(rep_len(1:10, rows))
  file <- function(part) paste0(family, "_", name, "_", part, ".csv")
  write.csv(data.frame(y, time, weight, fold, x), file("data"), row.names = FALSE)

  repeated <- rep(seq_len(rows), weight)
  outcome <- if (family == "cox") Surv(time, y)[repeated] else y[repeated]
  # glmnet's default threshold leaves errors above 1e-3 at the end of the path.
  given <- list(x[repeated, ], outcome, family = family, type.multinomial = "grouped",
                penalty.factor = as.numeric(seq_len(columns) > forced), maxit = 1e7)
  fit <- do.call(glmnet, c(given, thresh = if (family == "cox") 1e-13 else 1e-15))
  folds <- list(lambda = fit$lambda, foldid = fold[repeated], thresh = 1e-9)
  cv <- do.call(cv.glmnet, c(given, folds))
  beta <- if (family == "multinomial") do.call(rbind, fit$beta) else fit$beta
  # glmnet rescales the penalty factors to sum to the number of columns.
  penalty <- fit$lambda * columns / (columns - forced)
  # Its Cox deviance is a mean over events.
  deviance <- cv$cvm * if (family == "cox") mean(y[repeated]) else 1
  path <- cbind(penalty, deviance, round(t(as.matrix(beta)), 5))
  write.table(signif(path, 7), file("path"), sep = ",", row.names = FALSE, col.names = FALSE)
}

for (family in c("gaussian", "cox", "multinomial")) {
  case(family, "wide", 45, 48)
  case(family, "bootstrap", 110, 12, copies = c(0, 1, 1, 2, 3))
  case(family, "covariates", 100, 8, forced = 2)
}
