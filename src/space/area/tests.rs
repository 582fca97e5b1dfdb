use super::{Area, AreaFault};
use crate::space::Point;
use crate::space::stream::{Stream, for_seeds};

fn polygon(corners: &[(f64, f64)]) -> Result<Area, AreaFault> {
    Area::polygon(corners.iter().map(|(x, y)| Point::new(*x, *y)).collect())
}

/// A U whose arms and base are a metre wide.
fn horseshoe() -> Area {
    let outside = [(0.0, 5.0), (0.0, 0.0), (5.0, 0.0), (5.0, 5.0)];
    let inside = [(4.0, 5.0), (4.0, 1.0), (1.0, 1.0), (1.0, 5.0)];
    polygon(&[outside, inside].concat()).unwrap()
}

#[test]
fn a_rectangle_takes_its_corners_in_any_order_and_includes_its_edge() {
    let area = Area::rect(Point::new(4.0, 0.0), Point::new(0.0, 2.0));
    assert!(area.is_rect() && area.contains(Point::new(4.0, 2.0)));
    assert!(!area.contains(Point::new(4.001, 2.0)));
    assert_eq!(area.nearest(Point::new(9.0, 1.0)), Point::new(4.0, 1.0));
    assert_eq!(area.centre(), Point::new(2.0, 1.0));
}

#[test]
fn a_concave_polygon_leaves_out_its_hollow_but_holds_its_centre() {
    let area = horseshoe();
    assert!(area.contains(Point::new(0.5, 4.0)) && area.contains(Point::new(2.0, 1.0)));
    assert!(!area.contains(Point::new(2.5, 3.0)) && !area.contains(Point::new(2.5, 5.0)));
    assert_eq!(area.nearest(Point::new(2.0, 4.0)), Point::new(1.0, 4.0));
    assert!(area.contains(area.centre()));
}

#[test]
fn repeated_corners_are_dropped() {
    let closed = polygon(&[(0.0, 0.0), (0.3, 0.0), (0.1 + 0.2, 0.0), (0.0, 1.0), (0.0, 0.0)]);
    assert_eq!(closed.unwrap().corners().len(), 3);
    assert_eq!(polygon(&[]), Err(AreaFault::TooFewCorners));
    assert_eq!(polygon(&[(1.0, 1.0); 5]), Err(AreaFault::TooFewCorners));
    assert_eq!(polygon(&[(0.0, 0.0), (1.0, 0.0), (0.0, 0.0)]), Err(AreaFault::TooFewCorners));
}

#[test]
fn a_polygon_may_not_cross_itself_even_at_a_corner() {
    let bow = [(0.0, 0.0), (2.0, 2.0), (2.0, 0.0), (0.0, 2.0)];
    assert_eq!(polygon(&bow), Err(AreaFault::CrossesItself));
    let through_a_corner = [(0.0, 0.0), (0.9, 0.3), (0.9, -1.0), (0.3, 0.1), (0.0, 1.0)];
    assert_eq!(polygon(&through_a_corner), Err(AreaFault::CrossesItself));
}

#[test]
fn an_area_with_no_width_still_has_points() {
    let line = polygon(&[(0.0, 0.0), (1.0, 1.0), (3.0, 3.0)]).unwrap();
    let dot = Area::rect(Point::new(1.0, 1.0), Point::new(1.0, 1.0));
    for area in [line, dot] {
        assert!(area.contains(area.centre()) && area.contains(area.sample(&mut || 0.7)));
        assert!(!area.contains(Point::new(1.0, 2.0)));
    }
}

#[test]
fn samples_are_spread_evenly() {
    let mut stream = Stream::new(0);
    let mut share_below = |area: Area, height: f64| {
        let samples = (0..4000).map(|_| area.sample(&mut || stream.fraction()));
        samples.filter(|point| point.y < height).count() as f64 / 4000.0
    };
    assert!((share_below(horseshoe(), 1.0) - 5.0 / 13.0).abs() < 0.03);
    let triangle = polygon(&[(0.0, 0.0), (2.0, 0.0), (1.0, 2.0)]).unwrap();
    assert!((share_below(triangle, 1.0) - 0.75).abs() < 0.03);
}

#[test]
fn no_sample_is_outside_or_nearer_than_the_nearest_point() {
    for_seeds(200, |stream| {
        let (area, point) = (stream.area(6.0), stream.point(6.0));
        let nearest = area.nearest(point);
        assert!(area.contains(nearest) && area.contains(area.centre()));
        for _ in 0..10 {
            let sample = area.sample(&mut || stream.fraction());
            assert!(area.contains(sample));
            assert!(nearest.distance(point) <= sample.distance(point) + 1e-9);
        }
    });
}
