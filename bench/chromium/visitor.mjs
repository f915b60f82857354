/**
 * Runs in each page before its scripts, presses what a visitor would, and logs when. Playwright's
 * own queries would make pauses of their own.
 */
export function visit(passphrase) {
  const log = (entry) => console.debug(`visitor ${JSON.stringify(entry)}`);
  const seen = new Set();
  const first = (step, element, act) => {
    if (!element || seen.has(step)) return;
    seen.add(step);
    log({ step, time: performance.timeOrigin + performance.now(), opened: performance.timeOrigin });
    act?.(element);
  };
  const button = (text) =>
    [...document.querySelectorAll('button')].find((each) => each.textContent.trim() === text);
  const press = (step, text, readingMs) =>
    first(`${step} shown`, button(text), (element) =>
      setTimeout(() => first(step, element, () => element.click()), readingMs),
    );

  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) log({ pause: duration, after: [...seen].at(-1) });
  }).observe({ type: 'longtask' });

  new MutationObserver(() => {
    first('form', document.querySelector('[type=password]'), (input) => (input.value = passphrase));
    press('unlock', 'Unlock', 1000);
    first('unlocked', button('Lock'));
    press('share', 'Share', 2000);
    first('signed in', document.querySelector('#signed-in:not([hidden])'));
  }).observe(document, { subtree: true, childList: true, attributes: true });
}
