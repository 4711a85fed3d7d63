// The calculator's prediction from a model's scores, and the lines that show it.
const calibrated = ([score], { slope }) => ({ score, standing: [1 / (1 + Math.exp(-slope * score))] });

const answerOf = ({ classes, calibration }, own) => [
  line("Score: ", figure(own.score, rounded)),
  line("This is no risk. It serves to compare people who are alike in what the study matched on."),
  line(calibration.slope > 0
    ? `Of two such people, the one whose score is higher by 1 has about ${Number(Math.exp(calibration.slope).toPrecision(2))} times the odds of ${classes[1]}.`
    : `Of two such people, the one with the higher score is more like ${classes[1]}.`),
];
