// The form and the answer. Users' names enter the page as text nodes only.
const form = document.querySelector("form"), answer = document.getElementById("answer");
const fields = document.getElementById("fields");
const chosenModel = () => models[form.elements.model?.value ?? 0];
const controls = () => [...fields.querySelectorAll("input, select")];
const ratiosOf = (model, at) => model.ratios.find((each) => each.members.includes(at));
const named = (cells) => cells.map((cell) => cell.name).join(", ");
const rounded = (value) => String(Number(value.toPrecision(4)));
const percent = (share) => (share < 0.001 ? "below 0.1%" : share > 0.999 ? "above 99.9%" : `${(100 * share).toFixed(1)}%`);
const typedBefore = new Map(); // by column, so that a change of model loses nothing

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function hintFor(model, column, at) {
  if (ratiosOf(model, at)) return "As measured; only its ratio to the other markers counts";
  const range = Number.isFinite(column.least) ? `In the study: ${rounded(column.least)} to ${rounded(column.most)}` : "";
  return column.isCovariate ? `Covariate. ${range}` : range;
}

function showFields() {
  const model = chosenModel();
  fields.replaceChildren(...model.columns.map((column, at) => {
    const id = `value-${at}`, options = column.levels.map(({ code, label }) => new Option(label, code));
    const control = options.length
      ? element("select", { id }, new Option("(not known)", ""), ...options)
      : element("input", { id, type: "text", spellcheck: false, autocapitalize: "off" });
    control.value = typedBefore.get(column.name) ?? "";
    control.addEventListener("input", () => typedBefore.set(column.name, control.value));
    control.setAttribute("aria-describedby", `hint-${at}`);
    const hint = element("span", { id: `hint-${at}`, className: "guide" }, hintFor(model, column, at));
    return element("div", {}, element("label", { htmlFor: id }, column.name), control, hint);
  }));
}

const line = (...parts) => element("p", {}, ...parts);
const figure = (value, show) => element("data", { value }, element("b", {}, show(value)));
const call = (label) => element("b", { id: "call" }, label);

function substitution(model, entry, at) {
  const column = model.columns[at], ratios = ratiosOf(model, at);
  if (ratios && Number.isNaN(logarithmOf(entry.value, ratios))) {
    return `${column.name} has no usable value, and was taken as ${ratios.takesLogs ? "not detected" : "typical beside the other markers"}.`;
  }
  const value = filled(entry.value, column);
  const shown = column.levels.find((level) => level.code === value)?.label ?? rounded(value);
  if (entry.isBound) return `${column.name} lies beyond a limit, and was taken as ${shown}.`;
  if (entry.wasAmbiguous) return `${column.name} was read as ${entry.value}.`;
  if (entry.isGapCode) return `${column.name} has the study's code for a gap, and was filled with ${shown}.`;
  return Number.isNaN(entry.value) ? `${column.name} has no value, and was filled with ${shown}.` : "";
}

function refusal(model, { gaps, far, isLacking, isMisled }) {
  if (isLacking) return `Too few values. The model relies on ${named(gaps.sort((a, b) => b.reliance - a.reliance))}.`;
  if (isMisled) return `The values are unlike the study's. Check the units of ${named(far)}.`;
  if (model.fillsFromSamples && gaps.length) {
    return `This model fills gaps from the study's samples, which this page does not hold. Give ${named(gaps)}, or use panelist predict.`;
  }
  return "";
}

function outcomeOf(model, entries) {
  const problems = entries.flatMap(({ problem }, at) => (problem ? `The entry for ${model.columns[at].name} ${problem}.` : []));
  if (problems.length) return { reasons: problems };
  const typed = entries.map((entry) => entry.value);
  const values = normalised(model, typed), doubts = doubtsAbout(model, typed, values);
  const reason = refusal(model, doubts);
  if (reason) return { reasons: [reason] };
  const notes = [
    doubts.far.length && `In doubt: unlike the study's values, so check the units of ${named(doubts.far)}.`,
    doubts.outside.length && `In doubt: outside the study's range in ${named(doubts.outside)}.`,
    doubts.gapsMatter && `In doubt: the model relies on ${named(doubts.gaps)}.`,
    model.isUncalibrated && "This model could not be calibrated: every sample gets the same probability.",
    ...entries.map((entry, at) => substitution(model, entry, at)),
  ];
  return { prediction: predictionOf(model, values), notes: notes.filter(Boolean) };
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const model = chosenModel(), entries = controls().map((control, at) => {
    const column = model.columns[at];
    const entry = column.levels.length ? { value: Number(control.value || NaN) } : entryOf(control.value, { ...column, isRatio: ratiosOf(model, at) });
    control.setAttribute("aria-invalid", Boolean(entry.problem));
    return entry;
  });
  const { reasons, prediction, notes } = outcomeOf(model, entries);
  const lines = reasons ? [line(element("strong", {}, "No answer."))] : answerOf(model, prediction);
  answer.className = reasons ? "refused" : "";
  answer.replaceChildren(...lines, ...(reasons ?? notes).map((text) => line(text)));
  answer.scrollIntoView({ block: "nearest" });
});
// An answer never stands beside values other than its own.
form.addEventListener("input", (event) => {
  answer.replaceChildren();
  if (event.target.name === "model") showFields();
});
form.addEventListener("reset", (event) => {
  event.preventDefault(); // the chosen model stays
  typedBefore.clear();
  answer.replaceChildren();
  showFields();
});
showFields();
