// What a typed entry means; the common part of data/reading/spelling.py. The rest is refused.
// As there, a gap is NaN, and a value beyond an unstated limit is infinite.
const GAP = /^(|na|n\/a|n\.a\.|nan|missing|\?|-+)$/;
const BELOW = /^((<=?|≤|below) ?(l?lo[dq]|dl)|bdl|blq|bql|bloq|lod|l?loq|not detected|undetectable)$/;
const ABOVE = /^((>=?|≥|above) ?u?loq|alq|aloq|uloq)$/;

function numberOf(text) {
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return { problem: `could be ${text.replace(",", "")} or ${text.replace(",", ".")}; type one of those` };
  }
  const value = Number(text.replace(",", "."));
  const isNumber = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/.test(text) && Number.isFinite(value);
  return isNumber ? { value } : { problem: "is not a number; type one without its unit, or leave the field empty" };
}

function entryOf(typed, column) {
  // NFKC alone would read 10³ as 103.
  const text = typed.replace(/[⁰¹²³⁴-⁹]+/g, "^$&").normalize("NFKC").trim().toLowerCase().replace(/[−–]/g, "-");
  if (GAP.test(text)) return { value: NaN };
  const number = numberOf(text);
  if (column.gapCodes.some((code) => code.toLowerCase() === text || Number(code || NaN) === number.value)) {
    return { value: NaN, isGapCode: true };
  }
  if (BELOW.test(text)) return { value: -Infinity, isBound: true };
  if (ABOVE.test(text)) return { value: Infinity, isBound: true };
  const bound = /^(?:(<=?|≤)|>=?|≥) ?(.*)$/.exec(text);
  if (!bound) return number;
  const limit = numberOf(bound[2]), step = bound[1] ? -0.5 : 0.1;
  if (limit.problem) return limit;
  return { value: limit.value ? limit.value + step * Math.abs(limit.value) : step * Infinity, isBound: true };
}
