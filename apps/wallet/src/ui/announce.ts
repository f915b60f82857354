// The two live regions of index.html. One that is added with its text would not be announced.

const SHOWN_MS = 5000;

function writerOf(id: string): (text: string) => void {
  let timer: number | undefined;
  return (text) => {
    const region = document.getElementById(id);
    region?.replaceChildren(text);
    clearTimeout(timer);
    timer = window.setTimeout(() => region?.replaceChildren(), SHOWN_MS);
  };
}

/** Tells screen readers alone. */
export const announce = writerOf('announcer');

/** Tells everyone, for a few seconds, that something has worked. */
export const toast = writerOf('toast');
