export const secretsOperations = {};
