"""What calls and magics are known to do, by name. A wrong guess costs an edge or a second run."""

from __future__ import annotations

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


READING_METHODS = _words("""
    abs agg aggregate all any apply applymap argmax argmin argsort assign astype between clip clone
    copy corr count cov cpu cumprod cumsum decision_function decode describe detach diff difference
    dim div dot drop drop_duplicates dropna duplicated encode endswith eq equals exists explode
    fillna filter find findall flatten format get get_feature_names_out get_params glob groupby
    head hist idxmax idxmin index info intersection inverse_transform is_dir is_file isin isna
    isnull issubset item items iterdir iterrows itertuples join keys kneighbors lower lstrip map
    mask match max mean median melt memory_usage merge min mode mul nlargest nonzero notna notnull
    nsmallest numel numpy nunique pivot pivot_table plot predict predict_log_proba predict_proba
    prod quantile query rank ravel read_bytes read_text reindex rename repeat replace resample
    reset_index reshape resolve rolling round rsplit rstrip sample score search select_dtypes
    set_index shift size sort_index sort_values split splitlines squeeze stack startswith
    state_dict std strftime strip sub sum summary tail title toarray tolist transform transpose
    union unique unstack upper value_counts values var where with_suffix write_bytes write_text
""")
CHANGING_METHODS = _words("add append clear extend insert pop remove setdefault update")
CHANGE_FIRST_ARGUMENT = _words("""
    copyto delattr fill_diagonal heapify heappop heappush insort islice next put setattr shuffle
""")
FITTING_METHODS = _words("fit fit_predict fit_transform partial_fit load_state_dict parameters")

SEEDING = _words("manual_seed seed seed_everything set_random_seed set_seed set_state setstate")
DRAWING = re.compile(
    r"rand(om|n|int|range|perm|_like|n_like)?|choices?|shuffle|permutation|sample|uniform|normal"
    r"|gauss|rvs|fit(_\w+)?|train_test_split|make_\w+|cross_val\w+|backward|Linear|Conv\w+"
)
CONFIGURING = _words("""
    basicConfig chdir exit filterwarnings load_dotenv putenv quit rc reload reset_option set_config
    set_default_dtype set_floatx set_option set_printoptions set_style set_theme seterr setlocale
    setrecursionlimit simplefilter umask use
""")
SHELL = _words("Popen check_call check_output getoutput popen system")
OUTSIDE = _words("read_gbq read_sql read_sql_query read_sql_table to_gbq to_sql urlretrieve")

WRITES_FILE = re.compile(
    r"to_(csv|excel|feather|hdf|html|json|latex|netcdf|orc|parquet|pickle|stata|zarr)|dump|save\w*"
    r"|im(save|write)|write_\w+|tofile|touch|mkdir|makedirs|rmdir|rmtree|unlink|extractall"
    r"|copy(2|file|tree)|move|symlink|chmod|(make|unpack)_archive"
)
READS_WHAT_IT_WRITES = re.compile(
    r"connect|to_hdf|copy\w*|move|rm\w+|unlink|chmod|extractall|\w+_archive"
)
READS_FILE = re.compile(
    r"read_(?!sql|gbq)\w+|scan_\w+|load(txt|_model|_weights)?|genfromtxt|fromfile|imread|exists"
    r"|is_?(file|dir)|stat|getsize|listdir|scandir|walk|iterdir|[ir]?glob|from_pretrained"
)
OPENS_FILE = _words("open File ZipFile connect memmap")
PATH_METHODS = re.compile(r"(read|write)_(text|bytes)|touch|iterdir|r?glob|exists|is_\w+|stat")
TAKE_OPEN_FILES = _words("cloudpickle dill json marshal pickle toml tomllib yaml")
UNPICKLING = _words("load loads load_model read_pickle __subclasses__ get_type_hints")

REACH_NAMESPACE = _words("user_ns f_globals f_locals __globals__")
EVALUATE_TEXT = _words("query eval dmatrix dmatrices from_formula ols glm logit sql evaluate")
HISTORY = re.compile(r"_{1,3}|_\d+|_i{1,3}|_i\d+|In|Out|_oh|_ih")
FROM_IPYTHON = _words("display get_ipython exit quit _exit_code __builtins__ __builtin__ _dh")

FRAGILE = {
    **dict.fromkeys(("open", "ZipFile", "File", "TemporaryFile", "reader"), "an open file"),
    **dict.fromkeys(("connect", "cursor", "create_engine", "socket", "client"), "a connection"),
    **dict.fromkeys(("getOrCreate", "MongoClient", "Redis", "urlopen"), "a connection"),
    **dict.fromkeys(("Thread", "Process", "Popen", "create_task"), "running work"),
    **dict.fromkeys(("Pool", "ThreadPoolExecutor", "ProcessPoolExecutor"), "a pool of workers"),
    **dict.fromkeys(("iterrows", "iterdir", "rglob", "walk", "finditer"), "a generator"),
}

CONFIGURING_MAGICS = _words("""
    aimport alias autoreload cd config env load_ext matplotlib popd pprint precision pushd
    reload_ext set_env xmode
""")
HARMLESS_MAGICS = _words("HTML html javascript js latex lsmagic markdown pinfo pinfo2 pwd svg")
SHELL_MAGICS = frozenset([""]) | _words("""
    bash cat conda cp ll ls mkdir mv pip python python3 rm rmdir script sh sx system uv
""")

# Running these twice from the same start gives the same result as running them once.
REPEATABLE_CALLS = _words("""
    Enum NamedTuple Path TypeVar bool classmethod dataclass dict field float frozenset getLogger
    getenv int len list lru_cache max min namedtuple print property range set sorted staticmethod
    str tuple
""")
REPEATABLE_PATHS = re.compile(r"(os\.path\.join|os\.environ\.\w+|sys\.path\.\w+|sns\.set\w*)")
