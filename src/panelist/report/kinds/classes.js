// The calculator's prediction from a model's scores, and the lines that show it.
function calibrated(scores, { slope, intercepts, shares }) {
  const logs = scores.map((score, at) => slope * score + intercepts[at]);
  const odds = logs.map((each) => Math.exp(each - Math.max(...logs)));
  const probabilities = odds.map((each) => each / sum(odds));
  const merits = slope ? probabilities.map((each, at) => each / shares[at]) : scores;
  return { probabilities, call: merits.indexOf(Math.max(...merits)), standing: probabilities };
}

const answerOf = ({ classes }, own) => [
  ...own.probabilities.map((each, at) => line(`Probability of ${classes[at]}: `, figure(each, percent))),
  line("Call: ", call(classes[own.call])),
  line("The call is the class whose probability is highest for its share of the study."),
];
