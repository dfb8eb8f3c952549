import { InputError } from '@backstage/errors';
import {
  formatProblem,
  type Problem,
} from '@throughline/backstage-plugin-common';
import type { Awaited } from '../../model/apps';

/** A request that cuts no release as it stands. Its details are private, so that a reply holds only the message. */
export class ReleaseRefusal extends InputError {
  readonly #details: { problems: Problem[]; awaited?: Awaited };

  constructor(app: string, problems: Problem[], awaited?: Awaited) {
    super(
      [`No release of ${app} was cut.`, ...problems.map(formatProblem)].join(
        '\n',
      ),
    );
    this.#details = { problems, awaited };
  }

  get details(): { problems: Problem[]; awaited?: Awaited } {
    return this.#details;
  }
}
