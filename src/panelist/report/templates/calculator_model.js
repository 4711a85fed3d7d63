// From one sample's values to its prediction, as a FinalModel does it.
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const content = JSON.parse(document.querySelector("main").dataset.content, (_, value) => value ?? NaN);
const { constants, models } = content;

function logarithmOf(value, ratios) {
  if (!Number.isFinite(value) || (ratios.takesLogs && value <= 0)) return NaN;
  return ratios.takesLogs ? Math.log2(value) : value;
}

function normalised(model, given) {
  const values = [...given];
  for (const ratios of model.ratios) {
    const logs = ratios.members.map((at) => logarithmOf(given[at], ratios));
    const offsets = logs.map((log, at) => log - ratios.typical[at]).filter(Number.isFinite);
    const level = sum(offsets) / offsets.length;
    const whole = logs.map((log, at) => (Number.isNaN(log) ? ratios.low[at] + level : log));
    ratios.members.forEach((column, at) => {
      values[column] = offsets.length > 1 ? whole[at] - sum(whole) / whole.length : NaN;
    });
  }
  return values;
}

function filled(value, column) {
  if (Number.isFinite(value)) return value;
  return Number.isNaN(value) ? column.typical : value < 0 ? column.low : column.high;
}

// A limit that the model lacks is NaN, and so is never passed.
function within(value, [least, most] = []) {
  if (!Number.isFinite(value)) return value;
  return value < least ? least : value > most ? most : value;
}

function scoresOf(model, values) {
  const terms = model.terms.map(({ column, level, centre, factor, soft, limits }) => {
    const value = filled(within(values[column], limits), model.columns[column]);
    const z = ((level < 0 ? value : Number(value === level)) - centre) * factor;
    if (!soft) return z;
    const scaled = (z - soft.centre) * soft.factor;
    return soft.bends ? Math.asinh(scaled) : scaled;
  });
  return model.weights.map((weights, line) => model.intercepts[line] + sum(weights.map((each, at) => each * terms[at])));
}

// `standing` is on a scale like a probability's, where a change of 0.1 matters.
const PREDICTIONS = {
  binary([score], { slope, intercept, threshold, neutral }) {
    const logOdds = slope * score + intercept, probability = 1 / (1 + Math.exp(-logOdds));
    const margin = Number.isNaN(threshold) ? score - neutral : logOdds - Math.log(threshold / (1 - threshold));
    return { probability, call: Number(margin > 0), standing: [probability] };
  },
  continuous([score], { centre, trend, below, above, floor }) {
    const spread = Math.max(1 + trend * (score - centre), constants.leastSpread);
    const [value, low, high] = [score, score - below * spread, score + above * spread].map((each) => (floor > 0 ? 10 ** each : each));
    return { value, low, high, standing: [score / (below + above || 1)] };
  },
  survival([score], { centre, slope, hazard, cuts }) {
    const risk = -Math.expm1(-hazard * Math.exp(Math.min(slope * (score - centre), 300)));
    return { risk, group: (score >= cuts[0]) + (score > cuts[1]), standing: [risk] };
  },
  classes(scores, { slope, intercepts, shares }) {
    const logs = scores.map((score, at) => slope * score + intercepts[at]);
    const odds = logs.map((each) => Math.exp(each - Math.max(...logs)));
    const probabilities = odds.map((each) => each / sum(odds));
    const merits = slope ? probabilities.map((each, at) => each / shares[at]) : scores;
    return { probabilities, call: merits.indexOf(Math.max(...merits)), standing: probabilities };
  },
};

const predictionOf = (model, values) => PREDICTIONS[model.kind](scoresOf(model, values), model.calibration);
