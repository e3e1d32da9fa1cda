/** Moves a test of the local or cluster tier to `npm run test:long`, to keep CI short. */
export const LONG = { tags: ['long'] };
