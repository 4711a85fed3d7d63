# Writes the data and R's answers for the tests of the tree methods. Run in this folder:
#   Rscript make.R
# Made with rpart 4.1.19, caret 6.0-93 and randomForest 4.7-1.1.
suppressMessages({ library(rpart); library(randomForest) })
save_table <- function(table, name) write.csv(table, name, row.names = FALSE, quote = FALSE)

set.seed(1)
n <- 200
y <- as.integer(runif(n) < 0.35)
draw <- function() matrix(rnorm(n * 6), n) + outer(y, c(0.9, 0.6, 0.3, 0, 0, 0))
x <- cbind(round(draw(), 3), round(draw() * 2), (draw() > 0.5) + 0, (draw() > 0) + (draw() > 1))
colnames(x) <- paste0(rep(c("smooth", "tied", "binary", "dosage"), each = 6), 1:6)
bootstrap <- function(rows) sample(rows, replace = TRUE)
weights <- cbind(
  plain = 1,
  bag = tabulate(bootstrap(1:n), n),
  double_bag = tabulate(bootstrap(bootstrap(1:n)), n),
  heavy = sample(c(0, 1, 3, 40), n, replace = TRUE, prob = c(2, 4, 3, 1))
)
save_table(cbind(x, y, weights), "data.csv")
repeated <- function(name) data.frame(x, y = factor(y))[rep(1:n, weights[, name]), ]

settings <- data.frame(
  min_split = c(20, 20, 40, 30), min_leaf = c(7, 7, 15, 10),
  cp = c(0.01, 0.04, 0, 0.02), max_depth = c(30, 30, 30, 2)
)
cases <- merge(data.frame(weights = colnames(weights)), settings)
splits <- importances <- NULL
for (case in seq_len(nrow(cases))) {
  fit <- with(cases[case, ], rpart(
    y ~ ., repeated(weights),
    minsplit = min_split, minbucket = min_leaf, cp = cp, maxdepth = max_depth, xval = 0
  ))
  inner <- fit$frame[fit$frame$var != "<leaf>", ]
  primary <- head(cumsum(c(1, 1 + inner$ncompete + inner$nsurrogate)), -1)
  splits <- rbind(splits, data.frame(
    case, term = inner$var, threshold = unname(fit$splits[primary, "index"]),
    negatives = inner$yval2[, 2], positives = inner$yval2[, 3]
  ))
  importances <- rbind(importances, round(caret::varImp(fit)[colnames(x), "Overall"], 8))
}
colnames(importances) <- colnames(x)
save_table(cbind(cases, importances), "rpart_importance.csv")
save_table(splits, "rpart_splits.csv")

# The mean and the standard deviation, between seeds, of what a default forest reports.
spread <- NULL
for (name in c("plain", "double_bag")) {
  runs <- replicate(40, {
    fit <- randomForest(y ~ ., repeated(name), importance = TRUE)
    c(
      gini = fit$importance[, "MeanDecreaseGini"],
      permutation = fit$importance[, "MeanDecreaseAccuracy"],
      error = unname(fit$err.rate[500, "OOB"]), nodes = mean(fit$forest$ndbigtree),
      score = predict(fit, head(x, 20) + 0.5, type = "prob")[, 2]
    )
  })
  spread <- rbind(spread, data.frame(
    weights = name, figure = rownames(runs),
    mean = signif(rowMeans(runs), 5), sd = signif(apply(runs, 1, sd), 3)
  ))
}
save_table(spread, "random_forest.csv")
