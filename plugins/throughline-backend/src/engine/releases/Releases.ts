import type { ReleaseRequest } from '@throughline/backstage-plugin-common';
import type { App } from '../../model/apps';
import { Slots } from '../../runtime/Slots';
import type { Reading } from '../../sources/SourceReader';
import { cutFromSource } from './cutFromSource';
import type { ReleasesServices } from './ReleasesServices';
import {
  requestRelease,
  type Asker,
  type RequestedRelease,
} from './requestRelease';

/** The ways to a release: a request, a new tag, and a change in the source. */
export class Releases {
  readonly #turns = new Slots(1);

  constructor(private readonly services: ReleasesServices) {}

  request(
    app: App,
    request: ReleaseRequest,
    by: string,
  ): Promise<RequestedRelease> {
    const asker: Asker = { origin: { cause: 'request', createdBy: by } };
    return requestRelease(this.services, app, request, asker, this.#turns);
  }

  /** As a request, for what the app follows. */
  cutFromRegistry(
    app: App,
    request: ReleaseRequest,
    confirm: Asker['confirm'],
  ): Promise<RequestedRelease> {
    const asker: Asker = { origin: { cause: 'registry' }, confirm };
    return requestRelease(this.services, app, request, asker, this.#turns);
  }

  /** Whether `cutFromSource` may wait for a program or a registry. */
  mayBeSlow({ withRepo }: Reading): boolean {
    return withRepo !== undefined || this.services.imageRegistries.isAnyListed;
  }

  /** False if the app changed during the read. */
  cutFromSource(app: App, reading: Reading): Promise<boolean> {
    return cutFromSource(this.services, app, reading);
  }
}
