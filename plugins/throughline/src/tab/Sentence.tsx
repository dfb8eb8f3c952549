import { useNames } from '../display/useNames';
import { Breakable } from '../display/Breakable';

/** A sentence from the backend, with people by their catalog names, and images and paths that can wrap. */
export function Sentence({ children }: { children: string }): JSX.Element {
  const withNames = useNames();
  return <Breakable>{withNames(children)}</Breakable>;
}
