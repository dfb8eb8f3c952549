import type { Problem } from '@throughline/backstage-plugin-common';
import { splitImage } from '@throughline/backstage-plugin-spec';
import type { App } from '../../../model/apps';
import type {
  ImageRegistries,
  Standing,
} from '../../../registries/ImageRegistries';
import type { Provenance } from '../../../registries/readProvenance';
import { toProblem } from '../../../registries/toProblem';

/** With a problem, the registry gave no answer. An outage is a warning. */
export interface Answer<T> {
  value?: T;
  problem?: Problem;
}

/**
 * What the registries say about one release's images. No call may be made in a transaction, so a question that has no answer
 * yet is only noted, and `settle` asks them all.
 */
export class Inquiry {
  readonly #digests = new Map<string, Answer<string>>();
  readonly #provenances = new Map<string, Answer<Provenance>>();
  readonly #open = new Map<string, () => Promise<unknown>>();

  constructor(
    private readonly registries: ImageRegistries,
    private readonly app: App,
  ) {}

  get hasQuestions(): boolean {
    return this.#open.size > 0;
  }

  standingOf(image: string): Standing {
    return this.registries.standingOf(this.app, image);
  }

  /** An answer with no value and no problem says that there is no such image. */
  digestOf(image: string): Answer<string> | undefined {
    const { tag = 'latest', digest = tag } = splitImage(image);
    return this.#ask(
      this.#digests,
      image,
      `The image ${image} cannot be looked up`,
      () => this.registries.open(this.app, image).digest(digest),
    );
  }

  provenanceOf(image: string): Answer<Provenance> | undefined {
    const digest = splitImage(image).digest ?? this.digestOf(image)?.value;
    if (!digest) return undefined;
    return this.#ask(
      this.#provenances,
      image,
      `The release does not have the origin and commit that ${image} may state`,
      () => this.registries.open(this.app, image).provenance(digest),
    );
  }

  /** Repeats pure work until it has had every answer that it wants. */
  async settle<T>(work: () => T): Promise<T> {
    for (;;) {
      const result = work();
      const questions = [...this.#open.values()];
      if (questions.length === 0) return result;
      this.#open.clear();
      await Promise.all(questions.map(ask => ask()));
    }
  }

  #ask<T>(
    answers: Map<string, Answer<T>>,
    image: string,
    failure: string,
    call: () => Promise<T | undefined>,
  ): Answer<T> | undefined {
    if (!answers.has(image))
      this.#open.set(failure, async () => {
        try {
          answers.set(image, { value: await call() });
        } catch (error) {
          answers.set(image, { problem: toProblem(failure, error) });
        }
      });
    return answers.get(image);
  }
}
