export const servingOperations = {};
