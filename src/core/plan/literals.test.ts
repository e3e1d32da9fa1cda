import { expect, test } from 'vitest';
import { literalFacts } from './literals';

test.each<[string, string, string[]]>([
  ['R', `x <- read.csv("a b.csv") # it's "not.csv"\nload('m.rda')`, ['a b.csv', 'm.rda']],
  ['R', 'read.csv("#1.csv"); cat("two\nlines")', ['#1.csv']],
  ['R', 'readRDS(file.path("..", "data", paste0(name, ".rds")))', ['../data/*.rds']],
  ['R', 'read.csv(sprintf("part-%02d.csv", i))', ['part-%02d.csv', 'part-*.csv']],
  ['R', 'setwd("sub"); list.files("in", pattern = "csv")', ['entered sub', 'listed in', 'csv']],
  ['R', 'list.files(pattern = "csv")', ['csv', 'listed .']],
  ['R', 'read.csv("open.csv"', ['open.csv']],
  ['julia', `y = a' * load("x.jld2")'; read("d/$(n).csv")`, ['x.jld2', 'd/$(n).csv', 'd/*.csv']],
  ['bash', 'wc -l data/a.txt # b.txt', ['data/a.txt']],
  ['scala', 'read("a.csv") // "b.csv"', ['a.csv']]
])('%s: %s', (language, source, expected) => {
  const { paths } = literalFacts(source, language);
  expect(paths.map(({ text, use }) => (use === 'named' ? text : `${use} ${text}`))).toEqual(
    expected
  );
});
