import { registriesOf, stageWith } from '../../__testUtils__/pipelinesOf';
import { rightsOf } from './rightsOf';

it("asks for the right to read Keptn's contexts in a stage that is deployed to", () => {
  expect(rightsOf(stageWith(), registriesOf(), false)).toContainEqual(
    expect.objectContaining({ resource: 'keptnappcontexts', verbs: ['list'] }),
  );
});
