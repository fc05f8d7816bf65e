"""Settings come from `gont.toml` in the data folder, overridden by `GONT_<SECTION>__<KEY>`."""

import os
import tomllib
from pathlib import Path

from pydantic import Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from base.errors import GontError
from settings.check import CheckSettings
from settings.crawl import CrawlSettings
from settings.database import DatabaseSettings
from settings.expand import ExpandSettings
from settings.index import IndexSettings
from settings.quality import QualitySettings
from settings.reading import ReadingSettings
from settings.service import ServiceSettings

SETTINGS_FILE = "gont.toml"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GONT_", env_nested_delimiter="__", frozen=True)

    data: Path
    """The data folder."""

    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1)
    """Processes that read and check documents; one a core, as the work is all CPU."""

    check: CheckSettings = Field(default_factory=CheckSettings)
    crawl: CrawlSettings = Field(default_factory=CrawlSettings)
    database: DatabaseSettings = Field(default_factory=DatabaseSettings)
    expand: ExpandSettings = Field(default_factory=ExpandSettings)
    index: IndexSettings = Field(default_factory=IndexSettings)
    quality: QualitySettings = Field(default_factory=QualitySettings)
    reading: ReadingSettings = Field(default_factory=ReadingSettings)
    service: ServiceSettings = Field(default_factory=ServiceSettings)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def data_folder(named: Path | None = None) -> Path:
    """The folder named, else `GONT_DATA`, else the user's own data directory."""
    if folder := named or os.environ.get("GONT_DATA"):
        return Path(folder).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("gont")


def load_settings(data: Path | None = None) -> Settings:
    """Read the settings. The data folder is not made until something is stored in it."""
    folder = data_folder(data)
    file = folder / SETTINGS_FILE
    try:
        written = tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
        settings = Settings(**{**written, "data": folder})
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise GontError("bad_settings", f"Mend {file} or the GONT_ variables. {faults}") from None
    except SettingsError as error:
        message = f"A GONT_ variable that holds a list must be JSON, like '[\"a\"]': {error}"
        raise GontError("bad_settings", message) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise GontError("bad_settings", f"{file} must be TOML saved as UTF-8: {error}") from None
    return settings.model_copy(update={"data": folder})
