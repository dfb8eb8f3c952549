const { default: Sequencer } = require('@jest/test-sequencer');

/** With no timings from an earlier run, Jest goes by file size, and would leave these to one worker at the end. */
const LONGEST = [
  /contract\/install/,
  /faults\/short/,
  /portal\.cluster/,
  /\.cluster\./,
];

module.exports = class LongestFirst extends Sequencer {
  async sort(tests) {
    const rank = ({ path }) =>
      LONGEST.findIndex(pattern => pattern.test(path)) + 1 ||
      LONGEST.length + 1;
    return (await super.sort(tests)).sort((a, b) => rank(a) - rank(b));
  }
};
