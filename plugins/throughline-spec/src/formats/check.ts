import { SOURCE_LIMITS } from '../limits';
import { checkNames } from './context';
import { flag, list, name, rule } from './fields';

/** The keys that a Task and an Evaluation share. */
export const keysOfEveryCheck = {
  needs: checkNames
    .optional()
    .describe('Checks of the same list that must pass first.'),
  stages: list(name, SOURCE_LIMITS.stages)
    .check(
      rule(
        stages =>
          stages.length === 0 ? 'the check would run nowhere' : undefined,
        'Name a stage; or remove it, to run in every stage.',
      ),
    )
    .optional()
    .describe('The only stages that it runs in. Default: all.'),
  blocking: flag
    .optional()
    .describe('With false, its failure is only a warning. Default: true.'),
};
