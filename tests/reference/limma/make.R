# Invented log intensities, with limma's, survival's and pROC's figures. Run here: Rscript make.R
suppressMessages({ library(limma); library(survival); library(pROC) })
set.seed(1)
y <- rep(0:1, 15); pair <- rep(1:15, each = 2); class <- rep(0:2, each = 10)
age <- round(rnorm(30) + y, 2); dose <- round(rnorm(30) + y, 2)
time <- ceiling(10 * rexp(30, exp(y))); event <- rbinom(30, 1, 0.8)
x <- matrix(rnorm(80 * 30), 80) * sqrt(6 / rchisq(80, 6))
x[1:15, ] <- x[1:15, ] + outer(rnorm(15), y)
x[16:30, ] <- x[16:30, ] + outer(rnorm(15), class == 1)
x[sample(which(row(x) > 40), 80)] <- NA
x <- round(x, 2); rownames(x) <- paste0("f", 0:79)
top <- function(design, coef = 2)
  topTable(eBayes(lmFit(x, design)), coef, Inf, sort.by = "none", confint = TRUE)
plain <- top(model.matrix(~y))
cox <- t(apply(x, 1, function(v) c(
  hazard_ratio = unname(exp(coef(coxph(Surv(time, event) ~ scale(v))))),
  harrell = unname(concordance(Surv(time, event) ~ v, reverse = TRUE)$concordance),
  auc = auc(y, v, levels = 0:1, direction = "<"))))
figures <- data.frame(
  effect = plain$logFC, low = plain$CI.L, p = plain$P.Value, q = plain$adj.P.Val,
  adjusted = top(model.matrix(~ y + age))$P.Value,
  paired = top(model.matrix(~ y + factor(pair)))$P.Value,
  dose = top(model.matrix(~dose))$P.Value,
  classes = top(model.matrix(~ factor(class)), 2:3)$P.Value, cox)
write.csv(data.frame(y, pair, class, age, dose, time, event, t(x)), "data.csv", row.names = FALSE)
write.csv(signif(figures, 7), "figures.csv")
