import type {
  Follow,
  ReleasedImage,
} from '@throughline/backstage-plugin-common';
import { Breakable } from '../display/Breakable';
import { Fact } from '../display/Facts';
import text from '../display/text.module.css';

/** How many of a release's images are pinned to a digest, and why each other is not. */
export function Pins({ images }: { images: ReleasedImage[] }): JSX.Element {
  const unpinned = images.filter(image => image.unpinned);
  if (unpinned.length === 0) return <>All images are pinned to a digest</>;
  return (
    <details>
      <summary>
        Not pinned: {unpinned.length} of {images.length}
      </summary>
      {unpinned.map(({ image, unpinned: why }) => (
        <p key={image + why}>
          <code className={text.code}>
            <Breakable>{image}</Breakable>
          </code>
          , because {why}.
        </p>
      ))}
    </details>
  );
}

/** A fact for each image or chart whose new tags are released. */
export function FollowFacts({
  follows = [],
}: {
  follows?: Follow[];
}): JSX.Element {
  return (
    <>
      {follows.map(({ kind, name, address, rule, group, latest, reason }) => {
        const found = (
          reason ??
          (latest && `the latest is ${latest}`)
        )?.replace(/(sha256:[0-9a-f]{12})[0-9a-f]+/g, '$1');
        return (
          <Fact key={`${kind} ${name}`} label={`${name} follows`}>
            <code className={text.code}>
              <Breakable>{address}</Breakable>
            </code>{' '}
            ({rule}
            {group && `, group ${group}`})
            {found && <Breakable>{`: ${found}`}</Breakable>}
          </Fact>
        );
      })}
    </>
  );
}
