<?xml version='1.0' encoding='utf-8'?>
<Simulation delta_time="0.1" end_time="6" format_version="1">
  <World type="Planar" xmin="-1" xmax="11" ymin="-1" ymax="7">
    <Obstacles>
      <Obstacle>
        <Point x="-0.3" y="-0.0001"/>
        <Point x="0.0001" y="-0.0001"/>
        <Point x="0.0001" y="0"/>
        <Point x="4.9" y="0"/>
        <Point x="4.9" y="4"/>
        <Point x="5.1" y="4"/>
        <Point x="5.1" y="0"/>
        <Point x="10" y="0"/>
        <Point x="10" y="6"/>
        <Point x="0" y="6"/>
        <Point x="0" y="0.0001"/>
        <Point x="-0.3" y="0.0001"/>
        <Point x="-0.3" y="6.3"/>
        <Point x="10.3" y="6.3"/>
        <Point x="10.3" y="-0.3"/>
        <Point x="-0.3" y="-0.3"/>
      </Obstacle>
      <Obstacle>
        <Point x="7" y="2"/>
        <Point x="8" y="2"/>
        <Point x="8" y="3"/>
      </Obstacle>
    </Obstacles>
  </World>
  <Policies>
    <Policy id="0" OptimizationMethod="global" SeeThroughWalls="false">
      <costfunction name="ORCA" range="3" timeHorizon="2"/>
    </Policy>
    <Policy id="1" OptimizationMethod="sampling" SamplingType="random" SamplingRadius="maximum speed">
      <costfunction name="RVO" coeff="1.5"/>
    </Policy>
  </Policies>
  <Agents>
    <Agent id="5" rad="0.3" remove_at_goal="true">
      <pos x="1" y="4"/>
      <Policy id="0"/>
      <Journey id="1" reaction_time="0.2"/>
    </Agent>
    <Agent id="6" start_time="4">
      <pos x="9" y="5"/>
      <goal x="6" y="1"/>
      <vel x="-0.5" y="0"/>
      <color r="5" g="6" b="7"/>
      <Policy id="1"/>
    </Agent>
  </Agents>
  <Navigation>
    <Place id="1" area="POLYGON ((9.0 0.0, 10.0 0.0, 10.0 6.0, 9.0 6.0, 9.0 0.0))" capacity="1.5"/>
    <Place id="2" point="1.0,5.0" radius="0.7"/>
    <Door id="3" line="LINESTRING (5.0 4.0, 5.0 6.0)" open="false" open_at="1 5" close_at="4"/>
    <Journey id="4">
      <Go to="1 2" choose="shares" shares="1 3" wait="0.5"/>
      <Go to="1" choose="nearest"/>
    </Journey>
  </Navigation>
  <Sources>
    <Source area="POLYGON ((0.0 0.0, 4.0 0.0, 4.0 3.0, 0.0 3.0, 0.0 0.0))" count="4" rate="2" journey="4" rad="normal(0.2, 0.01)" pref_speed="uniform(1, 1.5)" vel="0.1,0.0"/>
    <Source area="POLYGON ((6.0 4.0, 8.0 4.0, 8.0 6.0, 6.0 6.0, 6.0 4.0))" density="0.5" goal="9.0,1.0" policy="1"/>
  </Sources>
  <Systems>
    <System name="Jitter"/>
  </Systems>
  <Outputs>
    <MeasurementArea id="6">
      <Point x="0" y="0"/>
      <Point x="4" y="0"/>
      <Point x="4" y="6"/>
      <Point x="0" y="6"/>
    </MeasurementArea>
    <MeasurementLine id="7">
      <Point x="5" y="4"/>
      <Point x="5" y="6"/>
    </MeasurementLine>
    <Processor name="PedestrianVelocity" backSteps="2"/>
    <Processor name="FundamentalDiagramC" id="8" measurementAreaId="6"/>
    <Processor name="PedestrianLineCross" measurementLineId="7" crossing="first"/>
    <Processor name="NumberOverlaps"/>
    <OutputFile every="5" start_time="1" name="9" processors="8" format="csv"/>
  </Outputs>
</Simulation>
