import { useLayoutEffect, useRef } from 'react';
import styles from './Tail.module.css';

const NEAR_END_PX = 8;

/** The end of what a container printed. */
export function Tail({
  label,
  printed,
}: {
  label: string;
  printed: string;
}): JSX.Element {
  const ref = useRef<HTMLPreElement>(null);
  // The last lines are the ones that say what went wrong. Someone who has scrolled up to read is left there.
  const following = useRef(true);
  useLayoutEffect(() => {
    if (ref.current && following.current)
      ref.current.scrollTop = ref.current.scrollHeight;
  }, [printed]);
  return (
    <pre
      ref={ref}
      className={styles.tail}
      onScroll={({
        currentTarget: { scrollTop, scrollHeight, clientHeight },
      }) => {
        following.current =
          scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      }}
      role="log"
      aria-label={label}
      // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
      tabIndex={0}
    >
      {printed}
    </pre>
  );
}
