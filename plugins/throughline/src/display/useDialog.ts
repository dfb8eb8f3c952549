import { useEffect, useRef, useState } from 'react';

export interface DialogState<T> {
  /** What the open dialog is about. Absent while none is open. */
  subject?: T;
  open(subject: T): void;
  /** The focus goes back to the control that opened it, or to the fallback if that has gone meanwhile. */
  close(): void;
  /** For after a change that will remove or disable that control: the focus goes to the fallback. */
  finish(): void;
}

/** Keeps a dialog open whatever becomes of the control that opened it, and never leaves the focus nowhere. */
export function useDialog<T>(
  focusFallback: (subject: T) => void,
): DialogState<T> {
  const [subject, setSubject] = useState<T>();
  const last = useRef<{ subject: T; opener?: HTMLElement }>();

  // Not in the handler, nor a frame after it: until React has removed the dialog, the page behind is inert.
  useEffect(() => {
    if (subject !== undefined || !last.current) return;
    const closed = last.current;
    last.current = undefined;
    if (closed.opener?.isConnected)
      closed.opener.focus({ preventScroll: true });
    else focusFallback(closed.subject);
  }, [subject, focusFallback]);

  return {
    subject,
    open(about) {
      last.current = { subject: about, opener: focusedControl() };
      setSubject(about);
    },
    close: () => setSubject(undefined),
    finish() {
      if (last.current) last.current.opener = undefined;
      setSubject(undefined);
    },
  };
}

/** A menu's item goes with its menu, so the menu's button stands for it. */
function focusedControl(): HTMLElement | undefined {
  const focused = document.activeElement;
  const menuButton = focused
    ?.closest('[role=menu]')
    ?.getAttribute('aria-labelledby');
  const control = menuButton ? document.getElementById(menuButton) : focused;
  return control instanceof HTMLElement && control !== document.body
    ? control
    : undefined;
}
