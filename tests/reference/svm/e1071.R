# Writes the three tables beside it. Run from this folder: Rscript e1071.R (e1071 1.7-13).
library(e1071)
set.seed(1)
rows <- 60
y <- as.integer(runif(rows) < 0.35)
x <- round(cbind(
  matrix(rnorm(rows * 3), rows) + 0.8 * y, 100 * rexp(rows) + 50, rnorm(rows) / 10,
  rbinom(rows, 1, 0.3 + 0.3 * y), rbinom(rows, 2, 0.4)
), 3)
colnames(x) <- paste0("x", seq_len(ncol(x)))
weight <- tabulate(sample(rows, replace = TRUE), rows)
write.csv(data.frame(y, weight, x), "data.csv", row.names = FALSE)

decisions <- list()
weights <- list()
for (sample in c("plain", "bag")) for (kernel in c("radial", "linear")) {
  drawn <- if (sample == "bag") rep(seq_len(rows), weight) else seq_len(rows)
  fit <- svm(x[drawn, ], factor(y[drawn]), kernel = kernel, tolerance = 1e-8)
  values <- attr(predict(fit, x, decision.values = TRUE), "decision.values")
  sign <- if (colnames(values) == "1/0") 1 else -1
  name <- paste(kernel, sample, sep = "_")
  decisions[[name]] <- sign * values[, 1]
  if (kernel == "linear") weights[[name]] <- sign * drop(t(fit$coefs) %*% fit$SV)
}
write.csv(round(data.frame(decisions), 7), "decisions.csv", row.names = FALSE)
write.csv(round(data.frame(weights), 7), "weights.csv", row.names = FALSE)
