# Writes the cases that the lasso is tested on, and glmnet's answers. Run in this folder:
#     Rscript make.R        (made with R 4.2 and glmnet 4.1-6)
suppressMessages(library(glmnet))
set.seed(1)

case <- function(name, rows, columns, copies = 1, forced = 0, strength = 1) {
  x <- matrix(round(rnorm(rows * columns), 2), rows)
  x[, 2] <- round(x[, 2] + x[, 1], 2)
  x[, seq(3, columns, 4)] <- x[, seq(3, columns, 4)] > 0.4
  x[, seq(4, columns, 4)] <- 10 + 5 * round(x[, seq(4, columns, 4)])
  y <- rbinom(rows, 1, plogis(strength * (1.5 * x[, 1] - 2 * x[, 3] + (x[, 4] - 10) / 5)))
  weight <- sample(copies, rows, replace = TRUE)
  fold <- sample(rep_len(1:10, rows))
  write.csv(data.frame(y, weight, fold, x), paste0(name, "_data.csv"), row.names = FALSE)

  # glmnet's default threshold leaves errors above 1e-3 at the end of the path.
  repeated <- rep(seq_len(rows), weight)
  cv <- cv.glmnet(x[repeated, ], y[repeated], family = "binomial", foldid = fold[repeated],
                  penalty.factor = as.numeric(seq_len(columns) > forced), thresh = 1e-15,
                  maxit = 1e8)
  # glmnet rescales the penalty factors to sum to the number of columns.
  penalty <- cv$lambda * columns / (columns - forced)
  path <- cbind(penalty, deviance = cv$cvm, round(t(as.matrix(coef(cv$glmnet.fit))), 5))
  write.csv(signif(path, 7), paste0(name, "_path.csv"), row.names = FALSE)
}

case("wide", 45, 60)
case("tall", 120, 8)
case("separable", 40, 12, strength = 20)
case("bootstrap", 60, 72, copies = c(0, 0, 1, 1, 2, 3))
case("covariates", 90, 12, forced = 2)
