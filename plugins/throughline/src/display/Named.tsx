import { useNames } from './useNames';

/** A user, a group, or a sentence that mentions some, with catalog names in place of refs. */
export function Named({ children }: { children?: string }): JSX.Element {
  const withNames = useNames();
  return <>{children && withNames(children)}</>;
}
