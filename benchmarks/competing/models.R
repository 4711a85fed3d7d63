# Which model of competing events gives the best risks? Held-out Brier score and AUC of three.
#
# PANELIST_DATA=... Rscript benchmarks/competing/models.R
suppressMessages({ library(survival); library(riskRegression); library(prodlim) })
set.seed(1)

# Each gives the risks of both events. `event` is 1, 2 for the competing one, or 0.
risks <- function(train, test, horizon) {
  terms <- setdiff(names(train), c("time", "event"))
  on <- function(terms, left = "Hist(time, event)") reformulate(terms, left)
  both <- function(fit) sapply(1:2, function(k) predictRisk(fit(k), test, horizon, cause = k))
  first <- coxph(on(terms, "Surv(time, event == 1)"), train)
  train$score <- predict(first, train); test$score <- predict(first, test)
  two <- CSC(on(terms), train); one <- CSC(on("score"), train)
  list(
    two_scores = both(function(k) two), one_score = both(function(k) one),
    fine_gray = both(function(k) FGR(on(terms), train, cause = k))
  )
}

judged <- function(found, test, horizon) {
  scored <- Score(lapply(found, function(each) each[, 1]), Hist(time, event) ~ 1, test,
    times = horizon, cause = 1, se.fit = FALSE, contrasts = FALSE)
  brier <- scored$Brier$score$Brier
  rbind(scaled_brier = 1 - brier[-1] / brier[1], auc = scored$AUC$score$AUC,
    above_one = sapply(found, function(each) mean(rowSums(each) > 1)))
}

cross_validated <- function(data, horizon, folds = 5) {
  data <- data[sample(nrow(data)), ]
  fold <- sort(rep_len(seq_len(folds), nrow(data)))
  each <- lapply(seq_len(folds), function(k) risks(data[fold != k, ], data[fold == k, ], horizon))
  judged(do.call(Map, c(rbind, each)), data, horizon)
}

real <- function(name, labels, terms) {
  data <- read.csv(file.path(Sys.getenv("PANELIST_DATA"), "competing", paste0(name, ".csv.gz")))
  data <- na.omit(data[c("time", "status", terms)])
  columns <- model.matrix(reformulate(terms), data)[, -1]
  colnames(columns) <- paste0("x", seq_len(ncol(columns)))
  data.frame(time = data$time, event = match(data$status, labels, 0), columns)
}

# x1 raises the event's hazard, x2 the other's, and x3 both; or the truth is Fine and Gray's.
invented <- function(count, fine_gray) {
  x <- matrix(rnorm(3 * count), count, dimnames = list(NULL, paste0("x", 1:3)))
  own <- exp(x %*% c(0.7, 0, 0.4)); other <- exp(x %*% c(0, 0.7, 0.4))
  is_own <- runif(count) < if (fine_gray) 1 - 0.6^own else own / (own + other)
  time <- rexp(count, if (fine_gray) other else own + other)
  if (fine_gray) {
    reached <- runif(count) * (1 - 0.6^own)
    time[is_own] <- -log1p(-(1 - (1 - reached)^(1 / own)) / 0.4)[is_own]
  }
  end <- runif(count, 0, 4)
  data.frame(time = pmin(time, end), event = ifelse(time > end, 0, 2 - is_own), x)
}

simulated <- function(fine_gray, runs = 10) Reduce(`+`, lapply(seq_len(runs), function(run) {
  test <- invented(1000, fine_gray)
  judged(risks(invented(300, fine_gray), test, 1.5), test, 1.5)
})) / runs

breast <- lapply(c("breast_develop", "breast_validate"), real, c("recurrence", "death"),
  c("age", "size", "ncat", "hr_status"))
print(digits = 3, suppressWarnings(list(
  mgus2 = cross_validated(real("mgus2", c("progression", "death"), c("age", "sex", "hgb", "mspike")), 240),
  pbc = cross_validated(real("pbc", c("death", "transplant"), c("age", "bili", "albumin", "edema")), 3650),
  breast = judged(risks(breast[[1]], breast[[2]], 5), breast[[2]], 5),
  cause_specific_truth = simulated(FALSE), fine_gray_truth = simulated(TRUE)
)))
