export const readingsOperations = {};
