// Top-level modules of widely used distributions, which are never the user's own package.
#include "decode/traces/languages.h"

bool is_known_python_package(Slice name) {
    static const char *const prefixes[] = {"_",     "google", "grpc",      "tensorflow", "tf",
                                           "torch", "azure",  "langchain", "pydantic",   "boto"};
    static const char *const names =
        "PIL aiohttp anthropic anyio apiclient apitools arrow astropy attr attrs avro babel "
        "backoff beam_mysql beam_nuggets bs4 bson cachetools cassandra catboost cattrs cerberus "
        "certifi cffi cfgrib chardet charset_normalizer click clickhouse_connect "
        "clickhouse_driver cloudpickle confluent_kafka Crypto cryptography cv2 cx_Oracle dacite "
        "dask dataclasses_json datasets dateparser dateutil db_dtypes dill dns dotenv duckdb ee "
        "elastic_transport elasticsearch faiss faker fastavro fiona firebase_admin fitz flask "
        "fsspec gcloud gcsfs gensim geoip2 geopandas geopy gspread h3 h5py hdfs httpcore "
        "httplib2 httpx huggingface_hub idna ijson imageio isodate jax jaydebeapi jinja2 "
        "jmespath joblib jsonpath_ng jsonpickle jsonschema jwt kafka keras langdetect librosa "
        "lightgbm lxml marshmallow matplotlib maxminddb mlflow msgpack msgspec mysql MySQLdb "
        "neo4j netCDF4 networkx nltk numba numpy oauth2client oauthlib onnxruntime openai "
        "openpyxl opensearchpy opentelemetry oracledb orjson osgeo pandas pandas_gbq pandera "
        "paramiko pdfminer pdfplumber pendulum pg8000 phonenumbers pika pip pkg_resources polars "
        "proto psycopg psycopg2 pyarrow pycountry pydicom pymongo pymssql pymysql pyodbc "
        "pyparsing pypdf PyPDF2 pyproj pysftp pytz rasterio redis regex requests retry retrying "
        "rsa s3fs s3transfer schema scipy sentence_transformers sentry_sdk setuptools shapely "
        "simple_salesforce simplejson six skimage sklearn slack_sdk smart_open snowflake "
        "soundfile spacy sqlalchemy statsmodels stripe tenacity tiktoken tokenizers tqdm "
        "transformers typeguard typing_extensions ua_parser ujson unidecode urllib3 user_agents "
        "vertexai voluptuous websockets wrapt xarray xarray_beam xgboost xlrd xmltodict yaml "
        "zarr zeep zstandard";
    slice_strip_suffix(&name, S(".py"));
    return starts_with_any(name, prefixes, COUNT_OF(prefixes)) || slice_is_among(name, names);
}
