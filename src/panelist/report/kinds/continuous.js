// The calculator's prediction from a model's scores, and the lines that show it.
function calibrated([score], { centre, trend, below, above, floor }) {
  const spread = Math.max(1 + trend * (score - centre), constants.leastSpread);
  const [value, low, high] = [score, score - below * spread, score + above * spread].map((each) => (floor > 0 ? 10 ** each : each));
  return { value, low, high, standing: [score / (below + above || 1)] };
}

const answerOf = ({ outcome }, own) => [
  line(`Predicted ${outcome}: `, figure(own.value, rounded)),
  line("95% prediction interval: ", figure(own.low, rounded), " to ", figure(own.high, rounded)),
];
