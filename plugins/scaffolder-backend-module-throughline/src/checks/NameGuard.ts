import type {
  BackstageCredentials,
  LoggerService,
} from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import { ConflictError, stringifyError } from '@backstage/errors';
import { Backend, causeOf } from '../backend/Backend';
import type { PortalServices } from '../backend/PortalServices';
import { proposalOf } from '../backend/proposalOf';
import { examineEntity } from './examineEntity';

interface Step {
  logger: LoggerService;
  signal?: AbortSignal;
  getInitiatorCredentials(): Promise<BackstageCredentials>;
}

export interface NameRequest {
  app: string;
  entity: Entity;
  /** The run has written the entity, so the catalog cannot have it yet. */
  isNewEntity: boolean;
  /** Nothing of the app can be running yet. */
  isNewApp: boolean;
}

/** Throws if an entity that has just been given a source cannot get the app's name. */
export type NameGuard = (step: Step, request: NameRequest) => Promise<void>;

/** For the actions that annotate an entity. They do not know the repo, so only what is certain stops them. */
export function createNameGuard(services: PortalServices): NameGuard {
  const explain = async (
    step: Step,
    { app, entity, isNewEntity, isNewApp }: NameRequest,
  ): Promise<string | undefined> => {
    const user = await step.getInitiatorCredentials();
    const { name, findings } = await new Backend(
      services,
      user,
      step.signal,
    ).call((client, options) =>
      client.rehearseApp(proposalOf(app, entity), options),
    );
    const lines = findings.map(({ message, fix }) => `${message} ${fix}`);
    if (name === 'taken') return lines.join('\n');
    if (name === 'needs-consent' && isNewApp)
      return `The app name ${app} is taken. Choose another name.`;
    for (const line of lines) step.logger.warn(line);
    return isNewEntity
      ? (await examineEntity(services, user, entity)).fault
      : undefined;
  };

  return async (step, request) => {
    const fault = await explain(step, request).catch(error => {
      step.signal?.throwIfAborted();
      // Writing files needs no backend, and a release step checks the name again.
      step.logger.warn(
        `The name ${request.app} could not be checked: ${stringifyError(causeOf(error))}`,
      );
    });
    if (fault) throw new ConflictError(fault);
  };
}
