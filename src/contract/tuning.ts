export const tuningOperations = {};
