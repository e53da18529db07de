import { useState } from 'preact/hooks';

interface Props {
  readonly label: string;
  /** What it says after the first press. */
  readonly question: string;
  readonly onConfirm: () => void;
}

/** For what cannot be undone. It is one button throughout, so the focus stays on it. */
export function ConfirmButton({ label, question, onConfirm }: Props) {
  const [isAsking, setAsking] = useState(false);
  return (
    <button
      type="button"
      class={isAsking ? 'danger' : undefined}
      aria-live="polite"
      onBlur={() => setAsking(false)}
      onClick={({ detail }) => {
        // A double click is one slip, not two decisions.
        if (detail > 1) return;
        if (isAsking) onConfirm();
        setAsking(!isAsking);
      }}
    >
      {isAsking ? question : label}
    </button>
  );
}
