// Holds the folders that are named on the command line to importRules.cjs.
import { cruise } from 'dependency-cruiser';
import rules from './importRules.cjs';

const { output, exitCode } = await cruise(process.argv.slice(2), {
  ...rules.options,
  ruleSet: { forbidden: rules.forbidden },
  validate: true,
  outputType: 'err-long',
});
process.stdout.write(output);
// dependency-cruiser's own command exits with the number of errors, and a shell takes 256 for success.
process.exitCode = Math.min(exitCode, 1);
