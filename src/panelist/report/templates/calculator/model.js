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

// The kind of outcome supplies `calibrated`. Its `standing` is on a scale like a probability's, where a change of 0.1 matters.
const predictionOf = (model, values) => calibrated(scoresOf(model, values), model.calibration);
