export const resourcesOperations = {};
