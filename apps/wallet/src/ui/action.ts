import { useRef, useState } from 'preact/hooks';

export interface Action {
  busy: boolean;
  /** What the last run threw, for `<Failure>`. */
  error: unknown;
  /** Does nothing while an earlier run lasts. */
  run: (work: () => Promise<unknown>) => void;
}

/** The busy and failed states of something that the user starts. */
export function useAction(): Action {
  const running = useRef(false);
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false, error: undefined });
  const end = (error: unknown): void => {
    running.current = false;
    setState({ busy: false, error });
  };
  const run: Action['run'] = (work) => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, error: undefined });
    new Promise((resolve) => resolve(work())).then(() => end(undefined), end);
  };
  return { ...state, run };
}
