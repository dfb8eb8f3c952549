import type { LoggerService } from '@backstage/backend-plugin-api';
import { metrics } from '@opentelemetry/api';
import { LABEL_STAGE } from '@throughline/backstage-plugin-common';
import type { LiveObject } from '../model/objects';
import { logError } from '../runtime/logError';
import { messageOf } from '../runtime/messageOf';
import { SCOPE } from '../runtime/version';
import type { WatchListener, WatchOptions } from './Watch';

/** Hears of every change that any watch sees. With no object, anything in the namespace, or the cluster, may have changed. */
export type PlaceListener = (
  cluster: string,
  namespace?: string,
  object?: LiveObject,
) => void;

/** Passes on what one cluster's watches see, and logs and counts their trouble. */
export class WatchReports {
  readonly #stalls = metrics
    .getMeter(SCOPE.name, SCOPE.version)
    .createCounter('throughline.watch.stalls', {
      description: 'Watches that went silent, and were connected anew',
    });

  constructor(
    private readonly cluster: string,
    private readonly placeChanged: PlaceListener,
    private readonly logger: LoggerService,
    private readonly watchTimeoutMs: number,
  ) {}

  /** The listener, and those who listen to places. */
  telling(path: string, listener: WatchListener): WatchListener {
    // Every app of the cluster shares the watch, which a fault over one object must not break.
    const guarded = (what: string, tell: () => void) => {
      try {
        tell();
      } catch (error) {
        logError(
          this.logger,
          `${what} in cluster ${this.cluster} was not acted on`,
          error,
        );
      }
    };
    return {
      changed: (object, before, after, listed) => {
        const { namespace, name } = object.metadata;
        guarded(`A change of ${namespace}/${name}`, () => {
          listener.changed(object, before, after, listed);
          // Whose an object without a stage's label has become may have shown only in a state that was missed.
          const isPlain = !listed || object.metadata.labels?.[LABEL_STAGE];
          this.placeChanged(
            this.cluster,
            namespace ?? (isPlain ? undefined : name),
            isPlain ? object : undefined,
          );
        });
      },
      reset: error =>
        guarded("A watch's new start", () => {
          listener.reset(error);
          this.placeChanged(
            this.cluster,
            /\/namespaces\/([^/]+)\//.exec(path)?.[1],
          );
        }),
    };
  }

  timing(path: string): WatchOptions {
    return {
      timeoutMs: this.watchTimeoutMs,
      stalled: () => {
        this.#stalls.add(1, {
          cluster: this.cluster,
          resource: resourceOf(path),
        });
        this.logger.warn(
          `The watch of ${path} in cluster ${this.cluster} went silent, and is connected anew.`,
        );
      },
    };
  }

  warn(path: string, error: unknown): void {
    this.logger.warn(
      `Cannot watch ${path} in cluster ${this.cluster}: ${messageOf(error)}`,
    );
  }
}

export function resourceOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
