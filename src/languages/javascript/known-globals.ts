import globals from 'globals';

/** The objects that test runners put in every test file. */
const TEST_GLOBALS = ['jest', 'vi', 'jasmine', 'cy', 'Cypress', 'QUnit'];

/** Browsers also have globals such as `event`, `name` and `status`, which in a guide are nearly always variables. */
export function isKnownGlobal(name: string): boolean {
  if (TEST_GLOBALS.includes(name)) return true;
  const inBrowser = Object.hasOwn(globals.browser, name) && /^(?:[A-Z]|(?:document|navigator|window)$)/.test(name);
  return inBrowser || Object.hasOwn(globals.builtin, name) || Object.hasOwn(globals.node, name);
}
