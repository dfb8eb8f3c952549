import type { Settings } from '../../config/settings';
import type { Place } from '../../model/rollouts/types';

/** A change of an app in a namespace that has not been taken yet. */
export interface Arrival {
  key: string;
  place: Place;
  app: string;
  firstAt: number;
  lastAt: number;
  /** Once it is known. */
  stage?: string;
}

/** Gathers changes that come together. It only times them: after a restart every app arrives once, and the database says what is new. */
export class Arrivals {
  readonly #forms = new Map<
    string,
    { place: Place; byApp: Map<string, string> }
  >();
  readonly #waiting = new Map<string, Map<string, Arrival>>();

  constructor(
    private readonly settings: Pick<
      Settings['discovery'],
      'quietPeriodMs' | 'maxWaitMs'
    >,
  ) {}

  /** Takes a digest of each app that the namespace holds now, and gives those whose digest is new. */
  note(place: Place, byApp: Map<string, string>, now: number): Arrival[] {
    const key = `${place.cluster}/${place.namespace}`;
    const before = this.#forms.get(key)?.byApp;
    if (byApp.size > 0) this.#forms.set(key, { place, byApp });
    else this.#forms.delete(key);
    return [...byApp]
      .filter(([app, form]) => before?.get(app) !== form)
      .map(([app]) => this.#arrive(place, app, now));
  }

  /** The app arrives anew wherever it is. */
  again(app: string, now: number): Arrival[] {
    return [...this.#forms.values()]
      .filter(({ byApp }) => byApp.has(app))
      .map(({ place }) => this.#arrive(place, app, now));
  }

  /** Each arrival starts the quiet period again, until the deadline. */
  timesOf({ firstAt, lastAt }: Arrival): { quietAt: number; deadline: number } {
    const deadline = firstAt + this.settings.maxWaitMs;
    return {
      quietAt: Math.min(lastAt + this.settings.quietPeriodMs, deadline),
      deadline,
    };
  }

  waiting(app: string): Arrival[] {
    return [...(this.#waiting.get(app)?.values() ?? [])];
  }

  /** `noted`: the `lastAt` that was acted on. What has arrived since starts a wait of its own. */
  settle(arrival: Arrival, noted: number): void {
    arrival.firstAt = arrival.lastAt;
    if (arrival.lastAt !== noted) return;
    const own = this.#waiting.get(arrival.app);
    if (own?.get(arrival.key) === arrival) own.delete(arrival.key);
    if (own?.size === 0) this.#waiting.delete(arrival.app);
  }

  #arrive(place: Place, app: string, now: number): Arrival {
    const key = `${place.cluster}/${place.namespace}/${app}`;
    const own = this.#waiting.get(app) ?? new Map<string, Arrival>();
    const arrival = own.get(key) ?? {
      key,
      place,
      app,
      firstAt: now,
      lastAt: now,
    };
    arrival.lastAt = now;
    this.#waiting.set(app, own.set(key, arrival));
    return arrival;
  }
}
