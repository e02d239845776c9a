//! The options that choose what certificates say.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use wayseal::Time;
use wayseal::issue::Area;
use wayseal::wire::{Position, Rectangle};
use wayseal_pki::{Kind, Order, Permit, Profile, Terms};
use wayseal_verify::text::parse_psid;

use super::{parse_seconds, parse_time};

const REGIONS: &str = "a region is circle:LAT,LON,METRES, rectangle:NORTH,WEST,SOUTH,EAST or country:CODE, with a UN code such as 840";
const MAX_BITMAP_LEN: usize = 31;
const MAX_OPAQUE_LEN: usize = 255;

/// What a station may send, and where.
#[derive(clap::Args)]
pub(super) struct Scope {
    /// For a roadside unit: application certificates, which have an encryption key.
    #[arg(long)]
    application: bool,
    /// A PSID with its SSP in hex, such as 36:01fffc. Repeat it for more [default: the profile's].
    #[arg(long, value_name = "PSID[:SSP]", value_parser = parse_permit)]
    permit: Vec<Asked>,
    /// circle:LAT,LON,METRES, rectangle:NORTH,WEST,SOUTH,EAST or country:CODE. Repeat it for more rectangles or countries.
    #[arg(long, value_name = "REGION", value_parser = parse_region)]
    region: Vec<Shape>,
    /// How many certificates for each week [default: 20, or 1 for a roadside unit].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pub(super) count: Option<u8>,
}

/// That, and when.
#[derive(clap::Args)]
pub(super) struct Choices {
    #[command(flatten)]
    pub(super) scope: Scope,
    /// How many weeks.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1200))]
    weeks: u16,
    /// A time in the first week.
    #[arg(long, value_name = "TIME", default_value = "now", value_parser = parse_time)]
    from: Time,
    /// Start the certificates at --from, and have them last this long, such as 2h or 30d [default: their week].
    #[arg(long, value_name = "DURATION", value_parser = parse_lifetime)]
    lifetime: Option<NonZeroU32>,
}

#[derive(Clone)]
struct Asked {
    psid: u32,
    ssp: Option<Vec<u8>>,
    is_bitmap: Option<bool>,
}

#[derive(Clone)]
enum Shape {
    Circle(Position, u16),
    Rectangles(Vec<Rectangle>),
    Countries(Vec<u16>),
}

fn parse_lifetime(text: &str) -> Result<NonZeroU32> {
    let seconds = parse_seconds(text)?;
    let fits =
        |unit: u32| seconds.get().is_multiple_of(unit) && seconds.get() / unit <= u16::MAX.into();
    ensure!(
        [1, 60, 3600, 60 * 3600].into_iter().any(fits),
        "a certificate can hold up to 65535 whole seconds, minutes, hours or sixty hours"
    );
    Ok(seconds)
}

fn parse_permit(text: &str) -> Result<Asked> {
    let text = text.to_ascii_lowercase();
    let (psid, is_bitmap, ssp) = match Vec::from_iter(text.split(':').map(str::trim))[..] {
        [psid] => (psid, None, None),
        [psid, ssp] => (psid, None, Some(ssp)),
        [psid, kind @ ("bitmap" | "opaque"), ssp] => (psid, Some(kind == "bitmap"), Some(ssp)),
        _ => bail!("a permit is PSID, PSID:SSP, PSID:bitmap:SSP or PSID:opaque:SSP"),
    };
    let ssp = ssp.map(|it| hex::decode(it.trim_start_matches("0x").replace(' ', ""))).transpose();
    let psid = parse_psid(psid).context("a PSID is a number, such as 32 or 0x20")?;
    Ok(Asked { psid, ssp: ssp.context("an SSP is whole bytes in hex, such as 01fffc")?, is_bitmap })
}

pub(super) fn parse_numbers(text: &str) -> Option<Vec<f64>> {
    text.split(',').map(|it| it.trim().parse().ok()).collect()
}

fn parse_region(text: &str) -> Result<Shape> {
    let (kind, numbers) = text.split_once(':').context(REGIONS)?;
    let numbers = parse_numbers(numbers).context(REGIONS)?;
    let position = |latitude, longitude| {
        Position::from_degrees(latitude, longitude)
            .context("a latitude is within ±90 degrees, and a longitude within ±180")
    };
    let whole = |number: f64| {
        ((1.0..65_536.0).contains(&number) && number.fract() == 0.0).then_some(number as u16)
    };
    match (kind.trim().to_ascii_lowercase().as_str(), &numbers[..]) {
        ("circle", &[latitude, longitude, metres]) => Ok(Shape::Circle(
            position(latitude, longitude)?,
            whole(metres).context("a radius is 1 to 65535 whole metres")?,
        )),
        ("rectangle" | "rectangles", _) if numbers.len().is_multiple_of(4) => {
            let rectangle = |&[north, west, south, east]: &[f64; 4]| {
                ensure!(
                    north > south && west != east,
                    "a rectangle runs from its north-west corner to its south-east one"
                );
                Ok(Rectangle {
                    north_west: position(north, west)?,
                    south_east: position(south, east)?,
                })
            };
            numbers
                .as_chunks()
                .0
                .iter()
                .map(rectangle)
                .collect::<Result<_>>()
                .map(Shape::Rectangles)
        }
        ("country" | "countries", _) => {
            let codes = numbers.iter().map(|&it| whole(it).filter(|&code| code < 1000));
            codes.collect::<Option<_>>().map(Shape::Countries).context(REGIONS)
        }
        _ => bail!(REGIONS),
    }
}

impl Scope {
    pub(super) fn kind(&self) -> Kind {
        if self.application { Kind::Application } else { Kind::Pseudonym }
    }

    pub(super) fn terms(&self, profile: Profile) -> Result<Terms> {
        let permit = |&Asked { psid, ref ssp, is_bitmap }: &Asked| {
            let Some(ssp) = ssp else { return Ok(Permit::new(psid)) };
            let is_bitmap = is_bitmap.unwrap_or(profile != Profile::Us);
            let limit = if is_bitmap { MAX_BITMAP_LEN } else { MAX_OPAQUE_LEN };
            ensure!(ssp.len() <= limit, "the SSP of PSID {psid} may have at most {limit} bytes");
            Ok(if is_bitmap { Permit::bitmap(psid, ssp) } else { Permit::opaque(psid, ssp) })
        };
        let mut terms = Terms::default();
        terms.permits = self.permit.iter().map(permit).collect::<Result<_>>()?;
        terms.region = self.area()?;
        terms.count = self.count;
        Ok(terms)
    }

    fn area(&self) -> Result<Option<Area>> {
        let mut shapes = self.region.iter().cloned();
        let Some(mut whole) = shapes.next() else { return Ok(None) };
        for shape in shapes {
            match (&mut whole, shape) {
                (Shape::Rectangles(all), Shape::Rectangles(more)) => all.extend(more),
                (Shape::Countries(all), Shape::Countries(more)) => all.extend(more),
                _ => bail!("a certificate's region is one circle, or rectangles, or countries"),
            }
        }
        let area = match whole {
            Shape::Circle(centre, metres) => Area::circle(centre, metres),
            Shape::Rectangles(all) => Area::rectangles(&all),
            Shape::Countries(all) => Area::countries(&all),
        };
        area.map(Some).context("the region is no real area")
    }
}

impl Choices {
    pub(super) fn order(&self, profile: Profile) -> Result<Order> {
        let mut order = Order::new(self.scope.kind(), self.from, self.weeks);
        order.terms = self.scope.terms(profile)?;
        order.terms.lifetime = self.lifetime.map(|it| Duration::from_secs(it.get().into()));
        Ok(order)
    }
}
