import type {
  Problem,
  ReleaseRequest,
} from '@throughline/backstage-plugin-common';
import { splitImage } from '@throughline/backstage-plugin-spec';
import {
  isPlaceholder,
  repositoryNameOf,
  tagNameOf,
  withDigest,
  withoutDigest,
} from '../../../model/releases/pins';
import type { ReleaseImage, Snapshot } from '../../../model/releases/types';
import type { Inquiry } from './Inquiry';
import {
  furtherImagesOf,
  recordedImagesOf,
  type NamedImages,
} from './namedImages';

/** Why a release's images are not as they must be. The same files may do later. */
export interface PinFaults {
  problems: Problem[];
  /** The repositories of those that do not exist. */
  unpushed: string[];
  isOutage: boolean;
}

/**
 * Pins the images of one release. A tag is looked up when a release first has it, and when a request names it. From then on
 * it carries over as it is, pinned or not, so that no other change restarts its pods.
 */
export class Pinning {
  readonly faults: PinFaults = { problems: [], unpushed: [], isOutage: false };
  /** By `keyOf`. */
  readonly #entries = new Map<string, ReleaseImage>();
  readonly #before: Map<string, ReleaseImage>;
  readonly #verified: Set<string>;

  /** Of the `earlier` releases, the last counts most. The workloads in `tagOnly` can be given no digest. */
  constructor(
    private readonly inquiry: Inquiry,
    private readonly request: ReleaseRequest,
    private readonly earlier: Snapshot[],
    private readonly tagOnly: Set<string>,
  ) {
    const all = earlier.flatMap(recordedImagesOf);
    this.#before = new Map(all.map(entry => [keyOf(entry.image), entry]));
    this.#verified = new Set(
      all.map(({ image, digest }) => `${repositoryNameOf(image)}@${digest}`),
    );
  }

  /** The images that the release gives its workloads. Its Manifests are rendered with these. */
  pinGiven(snapshot: Snapshot): Snapshot {
    const ofManifests = new Set(
      snapshot.definition.workloads.flatMap(each =>
        each.manifests ? each.name : [],
      ),
    );
    const givenTo = ({ name, image, supplied }: Snapshot['workloads'][0]) =>
      ofManifests.has(name) ? Object.values(supplied ?? {}) : [image];
    const requested = Object.values(this.request.images ?? {});
    const stated = [
      ...requested,
      ...snapshot.workloads.flatMap(givenTo),
    ].filter(hasDigest);
    // The first to claim a tag decides its digest for all that name only the tag.
    for (const [name, image] of Object.entries(this.request.images ?? {}))
      if (!hasDigest(image) && !this.#keepsTag(name, image))
        this.#pin(image, true);
    for (const image of [
      ...stated.filter(one => requested.includes(one) || this.#wasPin(one)),
      ...stated,
    ])
      this.#noteDigest(image, true);

    const workloads = snapshot.workloads.map(version => {
      const { name, image, supplied } = version;
      if (this.#keepsTag(name, image)) {
        this.#noteTag(image, requested.includes(image));
        return version;
      }
      return {
        ...version,
        image: givenTo(version).includes(image) ? this.#pin(image) : image,
        ...(supplied && { supplied: this.#pinEach(supplied) }),
      };
    });
    return { ...snapshot, workloads, images: this.#record() };
  }

  /** All others, once the Manifests are rendered. `stages` are the pipeline's. */
  pinRest(
    snapshot: Snapshot,
    stages: string[],
    rendered: NamedImages = { containers: [], fields: [] },
  ): Snapshot {
    const workloads = snapshot.workloads.map(version => ({
      ...version,
      image: this.#keepsTag(version.name, version.image)
        ? version.image
        : this.#pin(version.image),
      stageImages: version.stageImages && this.#pinEach(version.stageImages),
    }));
    for (const image of [
      ...furtherImagesOf(snapshot.definition, stages),
      ...rendered.containers,
    ])
      this.#pin(image);
    for (const image of rendered.fields)
      if (!hasDigest(image) && !isPlaceholder(image))
        this.#entries.set(`field ${image}`, { image, unpinned: 'field' });
    return { ...snapshot, workloads, images: this.#record() };
  }

  #record(): ReleaseImage[] {
    return [...this.#entries]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, entry]) => entry);
  }

  #pinEach(images: Record<string, string>): Record<string, string> {
    return Object.fromEntries(
      Object.entries(images).map(([key, image]) => [key, this.#pin(image)]),
    );
  }

  #pin(image: string, isRequested = false): string {
    if (hasDigest(image)) {
      this.#noteDigest(image, false);
      return image;
    }
    const entry =
      this.#entries.get(keyOf(image)) ?? this.#decide(image, isRequested);
    this.#entries.set(keyOf(image), entry);
    return entry.digest ? withDigest(image, entry.digest) : image;
  }

  #decide(image: string, isRequested: boolean): ReleaseImage {
    if (isPlaceholder(image)) return { image, unpinned: 'placeholder' };
    const standing = this.inquiry.standingOf(image);
    const before =
      isRequested || this.request.pin
        ? undefined
        : this.#before.get(keyOf(image));
    if (before?.digest) return { image, digest: before.digest };
    if (standing === 'listed')
      return before
        ? { image, unpinned: 'earlier' }
        : { image, digest: this.#lookUp(image) };
    if (standing === 'off' && !before) this.#lookUp(image);
    return { image, unpinned: standing };
  }

  #keepsTag(workload: string, image: string): boolean {
    return (
      this.tagOnly.has(workload) &&
      !hasDigest(image) &&
      this.inquiry.standingOf(image) === 'listed'
    );
  }

  #noteTag(image: string, isRequested: boolean): void {
    const carriesOver = this.earlier.some(({ workloads }) =>
      workloads.some(each => each.image === image),
    );
    if (isRequested || !carriesOver) this.#lookUp(image);
    this.#entries.set(`tag ${image}`, { image, unpinned: 'tag' });
  }

  #wasPin(image: string): boolean {
    const { digest } = splitImage(image);
    return this.#before.get(tagNameOf(image))?.digest === digest;
  }

  #noteDigest(image: string, mayClaimTag: boolean): void {
    const { tag, digest } = splitImage(image);
    const ofTag = this.#entries.get(tagNameOf(image));
    if (ofTag?.digest === digest || this.#entries.has(keyOf(image))) return;
    const standing = this.inquiry.standingOf(image);
    if (
      ['listed', 'off'].includes(standing) &&
      !isPlaceholder(image) &&
      !this.#verified.has(keyOf(image))
    )
      this.#lookUp(image);
    // To claim a tag that runs unpinned would restart the others that have it.
    const before = this.#before.get(tagNameOf(image));
    const isFree =
      !before ||
      before.digest !== undefined ||
      Object.values(this.request.images ?? {}).includes(image);
    const claims =
      mayClaimTag &&
      tag &&
      !ofTag &&
      ((standing === 'listed' && isFree) || this.#wasPin(image));
    const named = claims ? withoutDigest(image) : image;
    this.#entries.set(keyOf(named), { image: named, digest });
  }

  #lookUp(image: string): string | undefined {
    const answer = this.inquiry.digestOf(image);
    if (!answer || answer.value) return answer?.value;
    const { problem } = answer;
    if (!problem) {
      this.faults.unpushed.push(repositoryNameOf(image));
      this.faults.problems.push({
        severity: 'error',
        message: `The image ${image} does not exist in its registry.`,
        fix: 'Correct its name, or push it. Files that name it are released once it is there.',
      });
    } else if (!hasDigest(image)) {
      this.faults.isOutage ||= problem.severity === 'warning';
      this.faults.problems.push({ ...problem, severity: 'error' });
    }
    // A digest needs no registry to say what it means, which leaves a way to release while one is down.
    return undefined;
  }
}

function hasDigest(image: string): boolean {
  return image.includes('@');
}

function keyOf(image: string): string {
  const { digest } = splitImage(image);
  return digest ? `${repositoryNameOf(image)}@${digest}` : tagNameOf(image);
}
