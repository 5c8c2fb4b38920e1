-- OSRM's car, with the size, weight and top speed of a rigid delivery truck.

local car = require("car")
local setup_car = car.setup

function car.setup()
  local profile = setup_car()
  profile.vehicle_height = 3.8
  profile.vehicle_width = 2.5
  profile.vehicle_length = 10
  profile.vehicle_weight = 18000
  profile.vehicle_max_speed = 80
  -- A sign for heavy goods vehicles comes before one for cars.
  table.insert(profile.access_tags_hierarchy, 1, "hgv")
  table.insert(profile.restrictions, 1, "hgv")
  return profile
end

return car
