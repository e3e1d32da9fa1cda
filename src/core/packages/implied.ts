/** Packages that a library loads only for some calls, and so does not declare. */
const LOADED_FOR: [RegExp, string[]][] = [
  [/_(parquet|feather|orc)\b/, ['pyarrow', 'fastparquet']],
  [/_excel\b|\bExcel(Writer|File)\b/, ['openpyxl', 'xlrd', 'xlsxwriter']],
  [/\bread_(html|xml)\b|\blxml\b/, ['lxml', 'beautifulsoup4', 'html5lib']],
  [/_hdf\b|\bHDFStore\b/, ['tables']],
  [/\bto_markdown\b/, ['tabulate']],
  [/\.style\b/, ['jinja2']],
  [/\.(plot|hist|boxplot)\b|\bplot_\w+\(|Display\.from_/, ['matplotlib']],
  [/\bopen_(mf)?dataset\b|\bto_netcdf\b/, ['netcdf4', 'h5netcdf', 'scipy']],
  [/\b(read|to)_sql/, ['sqlalchemy']],
  [/\bs3:\/\//, ['s3fs']],
  [/\bg(c)?s:\/\//, ['gcsfs']],
  [/\bhf:\/\//, ['huggingface-hub', 'fsspec']],
  [
    /\bpostgres(ql)?[+:]|\bcreate_engine\b/,
    ['psycopg2', 'psycopg2-binary', 'psycopg', 'psycopg-binary']
  ],
  [/\b(mysql|mariadb)[+:]/, ['pymysql', 'mysqlclient']],
  [/\btransformers\b/, ['torch', 'accelerate', 'sentencepiece', 'protobuf']],
  [/\bimport keras\b|\bfrom keras\b/, ['tensorflow', 'tensorflow-cpu']],
  [/\bSummaryWriter\b/, ['tensorboard']],
  [/\bplotly\b/, ['nbformat']],
  [/\bwrite_image\b/, ['kaleido']]
];

export function impliedPackages(source: string): string[] {
  return LOADED_FOR.flatMap(([pattern, names]) => (pattern.test(source) ? names : []));
}

/** Modules that code names other than by an import statement. */
export function namedModules(source: string): string[] {
  const pattern = /(?:%(?:re)?load_ext +|\s-m +|\b(?:import_module|__import__)\(\s*["'])([\w.]+)/g;
  return [...source.matchAll(pattern)].map(([, name]) => name);
}

export function namedPrograms(source: string): string[] {
  const lines = /^\s*%%(bash|sh)\b/.test(source)
    ? [source]
    : [...source.matchAll(/^[ \t]*(?:\w+ *= *)?!(.*)/gm)].map(([, line]) => line);
  return lines.flatMap(line => line.split(/[;&|\n]/).flatMap(part => /[\w.-]+/.exec(part) ?? []));
}

/** Whether the code may make a module importable as it runs, or end before it imports one. */
export function mayProvideModules(source: string): boolean {
  return /^[ \t]*(\w+ *= *)?!|^[ \t]*%(?!matplotlib|config|%?time)|\bsys\.(path|modules|meta_path)\b|\b(chdir|subprocess|system|site|install|exit|extractall|unpack_archive)\b|\.py\b/m.test(
    source
  );
}
