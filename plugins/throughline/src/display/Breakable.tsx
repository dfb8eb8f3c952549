import { Fragment } from 'react';

/** An image, a URL or a key, which may wrap after its punctuation. A browser would take it for one long word. A version's dots hold. */
export function Breakable({ children }: { children: string }): JSX.Element {
  return (
    <>
      {children
        .split(/(?<=[/:@_=,])(?=[^/\s])|(?<=\.)(?=[a-z])/)
        .map((part, index) => (
          <Fragment key={index}>
            {index > 0 && <wbr />}
            {part}
          </Fragment>
        ))}
    </>
  );
}
