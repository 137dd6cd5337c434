// Small helpers for the document. Text only ever goes in as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no #${id}`);
}

/**
 * Gives a list its choices and picks one, which is added if it is not among them.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} choices
 * @param {string} value
 * @param {string} [label] for such a value
 */
export function offer(select, choices, value, label = value) {
  const all = choices.some(([known]) => known === value) ? choices : [...choices, [value, label]];
  const before = [...select.options].map((option) => [option.value, option.textContent]);
  // Replacing them would close the list under the user's hand.
  if (JSON.stringify(before) !== JSON.stringify(all)) {
    select.replaceChildren(...all.map(([value, label]) => new Option(label, value)));
  }
  select.value = value;
}

/**
 * @param {string[]} names
 * @returns {[string, string][]}
 */
export function plainly(names) {
  return names.map((name) => [name, name]);
}

/**
 * Leaves the same text alone, which keeps it selected and has it read aloud only once.
 * @param {HTMLElement} place
 * @param {string} text
 */
export function write(place, text) {
  if (place.textContent !== text) place.textContent = text;
}
