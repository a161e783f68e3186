"""A system of your own, on a scripted scenario, ten thousand times over."""

import glancesim as gs


class BrakeLightWarning(gs.System):
    """Warns a driver who is looking away when the lead brakes."""

    lead_decel_mps2: float = gs.number(2.0, "m/s²", within=(0, 10))
    warned: bool = gs.memory(False)

    def step(self, car: gs.Car) -> None:
        lead_brakes = car.lead_accel_mps2 < -self.lead_decel_mps2
        if lead_brakes and car.off_path and not self.warned:
            gs.warn(car, car.time_s)
        self.warned = lead_brakes and (self.warned or car.off_path)


if __name__ == "__main__":
    road = gs.Freeway(lanes=1, driver={"glances": "task"}, systems=[BrakeLightWarning])
    road.add_vehicle("driver", speed_kmh={"uniform": [60, 110]}, treated=True)
    road.add_vehicle("lead", control="scripted", ahead_of="driver", headway_s=1.3).brake(7, at_s=1)

    study = road.as_study(10, treatments={"baseline": {}, "warned": {"brake_light_warning": {}}})
    print(gs.run(study, runs=10_000, overrides={"uneventful.hours": 0}).metric("crash_rate"))
