import { useState } from 'preact/hooks';
import { useAction } from '../api/hooks.js';
import type { Values } from '../ui/form.js';

/** For a form that sends only what was edited. `before` is what it started with, or last saved. */
export function useSaving(
  initial: () => Values,
  write: (before: Values, after: Values) => Promise<unknown>,
  reload: () => void,
) {
  const [before, setBefore] = useState(initial);
  const [isSaved, setSaved] = useState(false);
  const { run, problem } = useAction();
  const save = (values: Values) =>
    run(async () => {
      setSaved(false);
      await write(before, values);
      setBefore(values);
      setSaved(true);
      reload();
    });
  return { before, isSaved, problem, run, save };
}
